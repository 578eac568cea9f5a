import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { Rumo } from "../../src/index.js";
import { ALLOW_ALL, deferred, logged, open, reset, tempDb } from "./harness.js";

function catalogWith(pay: object): object {
  return {
    capabilities: [pay],
    goals: [{ id: "main", achieve: ["paid"] }],
    policies: ALLOW_ALL,
    limits: { circuitFailures: 1 },
  };
}

async function isStillPlanned(rumo: Rumo): Promise<boolean> {
  return (await rumo.plan("main")).selectedPlan !== undefined;
}

describe("a capability is not blamed", () => {
  it("for a crash of Rumo's own during its call", async () => {
    const { write, count } = logged();
    const reply = deferred();
    const catalog = catalogWith(write("pay", { provides: ["paid"] }, () => reply.promise));
    const [db, asCrashed] = [tempDb(), tempDb()];
    const first = await open(catalog, { db, leaseMs: 500 });
    onTestFinished(() => reply.resolve());
    const { runId } = await first.run("main", { until: "stored" });
    await vi.waitFor(() => expect(count("pay")).toBe(1), 10_000);
    const source = new Database(db);
    source.prepare("VACUUM INTO ?").run(asCrashed);
    source.close();

    const second = await open(catalog, { db: asCrashed });
    const recovered = await vi.waitFor(() => second.resume(runId), 10_000);
    expect(recovered.error?.code).toBe("WRITE_IN_DOUBT");
    expect(await isStillPlanned(second)).toBe(true);
    expect((await second.learn.estimates()).estimates).toEqual([]);
    expect(await second.learn.report()).toMatchObject({ invocations: 1, failures: 0, errors: [] });
  });

  it("for a second try that Rumo itself calls off", async () => {
    const retry = { attempts: 2, baseDelayMs: 600_000, maxDelayMs: 600_000 };
    const rumo = await open(catalogWith(logged().write("pay", { provides: ["paid"], idempotent: true, retry }, reset)));
    const { runId } = await rumo.run("main", { until: "idle" });
    await sleep(5);
    expect((await rumo.cancel(runId)).error?.code).toBe("WRITE_IN_DOUBT");
    expect(await isStillPlanned(rumo)).toBe(true);
  });

  it("unless its own call fails", async () => {
    const rumo = await open(catalogWith(logged().write("pay", { provides: ["paid"] }, reset)));
    await rumo.run("main");
    expect(await isStillPlanned(rumo)).toBe(false);
    expect(await rumo.learn.report()).toMatchObject({ invocations: 1, failures: 1 });
  });
});
