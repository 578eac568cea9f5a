import { describe, expect, it } from "vitest";
import { Durations } from "../../src/audit/metrics/durations.js";
import { type MetricsQuery, metrics } from "../../src/audit/metrics.js";
import type { RunEvent } from "../../src/model/events.js";
import { open } from "../store/databases.js";
import {
  approved,
  completed,
  created,
  event,
  planOf,
  planStarted,
  read,
  recordRun,
  replanned,
  requested,
  sent,
  T0,
  value,
} from "./journals.js";

function at(ms: number, ...events: RunEvent[]): RunEvent[] {
  return events.map((each) => ({ ...each, at: T0 + ms }));
}

const DONE = event("PLAN_COMPLETED", { outputs: [] });

describe("metrics", () => {
  it("are worked out from the journal", async () => {
    const store = await open(":memory:");
    const runnerUp = planOf({}, { latencyMs: 1000, workMs: 1400, cost: 9 });
    await recordRun(store, "straight", [
      created(),
      planStarted(planOf(), [runnerUp]),
      ...read("s1", "get"),
      ...at(100, requested(), event("RUN_WAITING", { status: "AWAITING_CONFIRMATION" })),
      ...at(900, event("RUN_RESUMED", {}), approved(), sent()),
      ...at(1400, completed("s2", "release", { usage: { cost: 10, modelCalls: 2 } }), ...read("s3", "check"), DONE),
    ]);
    await recordRun(store, "repaired", [
      created({ usage: { modelCalls: 1 } }),
      planStarted(planOf(), [runnerUp]),
      event("PLAN_INVALIDATED", { reason: "TIMEOUT", exclude: { capabilityId: "get", reason: "TIMEOUT" } }),
      event("PLAN_INVALIDATED", { reason: "BRANCH" }),
      replanned(),
      ...at(1800, completed("s1", "get", { by: "evidence" }), DONE),
    ]);
    const guard = event("RUN_FAILED", { error: { code: "CONSTRAINT_VIOLATED", message: value("no") } });
    await recordRun(store, "refused", [created(), planStarted(), guard], "FAILED");
    await recordRun(store, "late", at(5000, created(), planStarted()), "RUNNING");

    expect(await metrics(store, "acme")).toMatchObject({
      runs: 4,
      corruptRuns: 0,
      byStatus: { COMPLETED: 2, FAILED: 1, RUNNING: 1 },
      planning: {
        generationLatencyMs: { count: 4, mean: 2, p99: 2 },
        evaluationLatencyMs: { mean: 1.5, p50: 1 },
        selectionAccuracy: 1 / 2,
        successRate: 2 / 3,
        replanningRate: 1 / 4,
        invalidations: { total: 1, byReason: { TIMEOUT: 1 } },
        averagePlanLength: 3,
        parallelismRatio: 1.75,
        criticalPathMs: { p50: 800 },
        latencyMs: { runs: 2, estimated: 1600, actual: 600 + 1800, ratio: 1.5 },
        cost: { estimated: 12, actual: 1 + 10 + 1 },
        fallbackRate: 1 / 4,
      },
      optimization: {
        llmAvoidance: 3 / 4,
        llmCallsPerPlan: 3 / 4,
        costSaved: 3,
        latencySavedMs: { byChoice: 200, byParallelism: 600 },
        evidenceReused: 1,
        failedExecutionsAvoided: { repaired: 1, stoppedBeforeWriting: 1 },
      },
      findings: [],
    });
    expect((await metrics(store, "acme", { since: T0 + 5000 })).byStatus).toEqual({ RUNNING: 1 });
    expect(await metrics(store, "other")).toMatchObject({ runs: 0, planning: { successRate: null } });
  });

  it("put each run, with its findings, in the interval in which it was created", async () => {
    const store = await open(":memory:");
    const after = (time: string): number => Date.parse(time) - T0;
    await recordRun(store, "monday", at(after("2027-02-01T00:00:00Z"), created(), planStarted(), DONE));
    await recordRun(
      store,
      "sunday",
      at(after("2027-01-31T23:59:59.999Z"), created(), planStarted(), sent()),
      "RUNNING",
    );
    await recordRun(store, "friday", at(after("2027-01-29T10:30:00Z"), created(), planStarted(), DONE));
    const points = async (query: MetricsQuery): Promise<string[] | undefined> =>
      (await metrics(store, "acme", query)).series?.map(
        ({ start, runs, planning, safety }) =>
          `${start.slice(0, 16)} ${runs} ${planning.successRate} ${safety.unsafePlanExecution}`,
      );

    const monday = "2027-02-01T00:00 1 1 0";
    expect(await points({ every: "hour" })).toEqual(["2027-01-29T10:00 1 1 0", "2027-01-31T23:00 1 null 1", monday]);
    expect(await points({ every: "day" })).toEqual(["2027-01-29T00:00 1 1 0", "2027-01-31T00:00 1 null 1", monday]);
    expect(await points({ every: "week" })).toEqual(["2027-01-25T00:00 2 1 1", monday]);
    expect(await points({ every: "month", until: Date.parse("2027-02-01") })).toEqual(["2027-01-01T00:00 2 1 1"]);
    expect(await points({})).toBeUndefined();
  });

  it("take percentiles by nearest rank, to three figures", () => {
    const durations = new Durations();
    for (let ms = 200; ms > 0; ms -= 1) durations.add(ms * 10.01);
    expect(durations.summary()).toMatchObject({ count: 200, p50: 1000, p95: 1900, p99: 1980 });
  });

  it("say how many runs they could not trust", async () => {
    const store = await open(":memory:");
    await Promise.all([recordRun(store, "r1"), recordRun(store, "r2")]);
    await store.tables.execute("DELETE FROM events WHERE run = 1 AND position = 6");
    expect(await metrics(store, "acme")).toMatchObject({ runs: 1, corruptRuns: 1 });
    await store.tables.execute("DELETE FROM documents");
    expect(await metrics(store, "acme")).toMatchObject({ runs: 0, corruptRuns: 2 });
  });
});
