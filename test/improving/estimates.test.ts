import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadCatalog } from "../../src/catalog/load.js";
import type { FinishedCall } from "../../src/engines/advice.js";
import { Refused } from "../../src/index.js";
import { ObservedEstimates } from "../../src/learning/estimates/observed-estimates.js";
import { createPlanner } from "../../src/planner/planner.js";
import { loadPolicy } from "../../src/policy/engine.js";
import { openStore } from "../../src/store/open.js";
import { ALLOW_ALL, open, tempDb } from "../runs/harness.js";
import { REVIEWER, seeded } from "./corpus.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const GOALS = [{ id: "get", achieve: ["x"] }];
const sources = (effect: string) => [
  { id: "near", provides: ["x"], latencyMs: 100, effect },
  { id: "far", provides: ["x"], latencyMs: 300, effect },
];

/** The real planner, estimates and store, on a virtual clock. */
async function simulation(capabilities: object[] = sources("read"), more = {}) {
  const catalog = await loadCatalog({ capabilities, goals: GOALS, policies: ALLOW_ALL, ...more } as never);
  const planner = createPlanner(catalog, await loadPolicy(catalog.policies), () => 0);
  const store = await openStore(":memory:");
  const world = {
    now: Date.UTC(2026, 0, 1),
    latency: { near: 100, far: 300 } as Record<string, number>,
    failing: "",
    misses: 0,
  };
  const estimates = new ObservedEstimates(store, {
    clock: () => world.now,
    onError: (error) => expect.unreachable(String(error)),
  });
  onTestFinished(() => estimates.save().then(() => store.close()));
  const random = seeded(7);
  const note = (capabilityId: string, call: Partial<FinishedCall>) =>
    estimates.note(catalog, "t", { capabilityId, version: "1", at: world.now, ok: true, ...call });
  const known = (tenant = "t") => estimates.for(catalog, tenant, "get");

  /** One run every ten seconds. Returns the part of them that used `near`. */
  async function live(ms: number): Promise<number> {
    let near = 0;
    for (let run = 0; run < ms / 10_000; run++, world.now += 10_000) {
      const principal = { tenant: "t", user: "u", roles: [] };
      const planned = planner.plan({
        goalId: "get",
        principal,
        now: world.now,
        facts: {},
        preferences: {},
        conditions: { estimates: await known() },
      });
      world.misses += Number(!planned.search.cached);
      for (const { capabilityId: id } of planned.selectedPlan?.steps ?? []) {
        near += Number(id === "near");
        note(
          id,
          id === world.failing
            ? { ok: false }
            : { latencyMs: Math.round((world.latency[id] ?? 1) * (0.8 + 0.4 * random())) },
        );
      }
      if (run % 5 === 0) await estimates.save();
    }
    return near / (ms / 10_000);
  }
  return { world, live, note, known, estimates };
}

describe("in a simulation", () => {
  it.each(["slow", "failing"])("plans move off a source that turns %s, and back when it recovers", async (fault) => {
    const { world, live } = await simulation();
    expect(await live(HOUR)).toBe(1);
    if (fault === "slow") world.latency.near = 2000;
    else world.failing = "near";
    await live(5 * MINUTE);
    const trials = await live(2 * HOUR);
    expect(trials).toBeGreaterThan(0);
    expect(trials).toBeLessThan(0.03);

    Object.assign(world, { failing: "", latency: { near: 100, far: 300 } });
    await live(3 * HOUR);
    expect(await live(HOUR)).toBe(1);
  });

  it("never tries a slow write again, until a person says so", async () => {
    const { world, live, estimates } = await simulation(sources("write"));
    await live(4.1 * HOUR);
    world.latency.near = 2000;
    await live(5 * MINUTE);
    for (const idle of [0, 20 * HOUR, 1000 * HOUR]) {
      world.now += idle;
      expect(await live(HOUR)).toBe(0);
    }
    await estimates.forget("t", "near");
    expect(await live(MINUTE)).toBe(1);
  });

  it("nor a slow read that would bring another write with it", async () => {
    const { world, live } = await simulation([
      { id: "near", provides: ["a"], latencyMs: 100 },
      { id: "far", provides: ["b"], latencyMs: 300 },
      ...["a", "b"].map((fact) => ({
        id: `write-${fact}`,
        requires: [fact],
        provides: ["x"],
        effect: "write",
        latencyMs: 1,
      })),
    ]);
    world.latency.near = 2000;
    await live(10 * MINUTE);
    world.now += 1000 * HOUR;
    expect(await live(10 * MINUTE)).toBe(0);
  });

  it("keeps hitting the plan cache while latency only jitters", async () => {
    const { world, live } = await simulation();
    world.latency.near = 200;
    await live(HOUR);
    world.misses = 0;
    await live(2 * HOUR);
    expect(world.misses).toBe(0);
  });

  it("replaces nothing before 20 calls, and then gradually", async () => {
    const { note, known } = await simulation();
    const seen: Record<number, unknown> = {};
    for (let call = 1; call <= 40; call++) {
      note("near", { latencyMs: 900, cost: 4 });
      seen[call] = (await known()).map(({ latencyMs, cost }) => [latencyMs, cost]);
    }
    // Half way at 20 calls, and from there in steps of over a fifth.
    expect([seen[19], seen[20], seen[30], seen[40]]).toEqual([[], [[500, 2]], [[600, 2.5]], [[800, 3.5]]]);
    expect(await known("another")).toEqual([]);
  });

  it("takes one failure for bad luck, and keeps each agent's figures apart", async () => {
    const { note, known } = await simulation(undefined, { agents: [{ id: "bot" }] });
    for (let call = 0; call < 40; call++) {
      note("near", { latencyMs: 100, ok: call !== 30 });
      note("near", { latencyMs: 900, agentId: "bot" });
    }
    expect(await known()).toEqual([
      { capabilityId: "near", agentId: "bot", latencyMs: 900, basis: "n=40, p50=900 ms, p95=900 ms" },
    ]);
  });

  it("expects a source to be slow at the hours when it was yesterday", async () => {
    const { world, note, known, estimates } = await simulation();
    for (let minute = 0; minute < 24 * 60; minute++, world.now += MINUTE) {
      note("near", { latencyMs: minute < 240 ? 250 : 100 });
      if (minute % 60 === 0) await estimates.save();
    }
    expect(await known()).toMatchObject([{ latencyMs: 250, basis: expect.stringContaining("0-4h UTC") }]);
    world.now += 5 * HOUR;
    expect(await known()).toEqual([]);
  });
});

describe("real runs", () => {
  const catalog = {
    capabilities: [
      { id: "near", provides: ["x"], latencyMs: 1, effect: "read", run: () => sleep(30, 1) },
      { id: "far", provides: ["x"], latencyMs: 8, effect: "read", run: () => 1 },
    ],
    goals: GOALS,
  };
  const firstStep = async (rumo: Awaited<ReturnType<typeof open>>) =>
    (await rumo.plan("get")).selectedPlan?.steps[0]?.capabilityId;

  it("teach later processes, which say where the estimate came from", async () => {
    const db = tempDb();
    const [one, two] = [await open(catalog, { db }), await open(catalog, { db })];
    expect(await firstStep(one)).toBe("near");
    expect(existsSync(db)).toBe(false);
    for (const rumo of [one, two]) await Promise.all(Array.from({ length: 10 }, () => rumo.run("get")));
    await Promise.all([one.close(), two.close()]);

    const later = await open(catalog, { db });
    expect((await later.learn.estimates()).estimates).toMatchObject([
      { capabilityId: "near", calls: 20, established: true },
    ]);
    const run = await later.run("get");
    expect(run.steps).toMatchObject([{ capabilityId: "far" }]);
    expect((await later.plan("get", { down: ["far"] })).explanation.reasons.join()).toMatch(
      /near rests on observed calls: n=20, p50=\d+ ms, p95=\d+ ms/,
    );
    expect(await firstStep(await open(catalog, { db, estimates: "declared" }))).toBe("near");

    expect(await later.auditVerify()).toMatchObject({ ok: true });
    await later.learn.forget("near", REVIEWER);
    expect(await firstStep(later)).toBe("near");
    expect((await later.explain(run.runId)).reproduction).toMatchObject({ reproduced: true });
  });

  it("do not hold a refusal against a source", async () => {
    const run = () => Promise.reject(new Refused("No such id."));
    const rumo = await open({ capabilities: [{ id: "near", provides: ["x"], effect: "read", run }], goals: GOALS });
    await Promise.all(Array.from({ length: 20 }, () => rumo.run("get")));
    expect((await rumo.learn.estimates()).estimates).toMatchObject([{ calls: 20, success: 1 }]);
  });
});
