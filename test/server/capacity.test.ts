import { describe, expect, it } from "vitest";
import { FairQueue } from "../../src/engines/queued/fair-queue.js";
import { spendingMeter } from "../../src/server/capacity/budgets.js";
import { RateLimiter } from "../../src/server/capacity/rate-limiter.js";
import { Turnstile } from "../../src/server/capacity/turnstile.js";
import { eventually, PATIENTLY, Plant, refusalOf, serve, start, statusOf } from "./harness.js";

/** So that no period ends in the middle of a test. */
const periodMs = 2 ** 42;

describe("admission", () => {
  it("queues by priority and in fair turns, refuses with Retry-After, and drops nothing", async () => {
    const plant = new Plant();
    const site = await serve({ catalog: plant.catalog({ limits: { maxActiveRuns: 1, quota: { maxQueuedRuns: 3 } } }) });
    const [ana, rival] = [await site.as("ana"), await site.as("rui", [], { tenant: "rival" })];
    const letGo = plant.hold("first");
    const priorities = { first: 0, low: 0, high: 9, later: 0 };
    for (const [id, priority] of Object.entries(priorities)) await ana.run("send", { input: { id }, priority });
    expect(await refusalOf(start(ana, "send", "extra"))).toMatchObject({
      status: 429,
      code: "QUEUE_FULL",
      retryAfterMs: 1000,
    });
    await rival.run("send", { input: { id: "rival" } });
    expect((await ana.me()).load).toEqual({ active: 1, queued: 3 });
    expect(plant.reads).toEqual(["first"]);

    letGo();
    await eventually(() => expect(plant.writes).toEqual(["first", "high", "rival", "low", "later"]));
    await eventually(async () => expect((await ana.me()).load).toEqual({ active: 0, queued: 0 }));
    expect((await ana.runs({ status: "COMPLETED" })).runs).toHaveLength(4);
    expect(Object.values((await ana.metrics()).safety)).toEqual([0, 0, 0, 0, 0]);
  });

  it("holds its limit under a burst, and finishes the queue after a restart", async () => {
    const plant = new Plant();
    const catalog = plant.catalog({ tenants: [{ id: "acme", quota: { maxActiveRuns: 1, maxQueuedRuns: 4 } }] });
    const site = await serve({ catalog });
    const ana = await site.as("ana");
    const letGo = plant.hold("p");
    const burst = await Promise.allSettled(Array.from({ length: 20 }, () => ana.run("send", { input: { id: "p" } })));
    expect(burst.filter(({ status }) => status === "fulfilled")).toHaveLength(5);
    await site.close();
    letGo();
    expect(plant.writes).toEqual([]);

    const again = await (await serve({ catalog, db: site.db })).as("ana");
    await eventually(async () => expect((await again.runs({ status: "COMPLETED" })).runs).toHaveLength(5));
    expect(plant.writes).toHaveLength(5);
  });

  it("keeps a queued run's yes across a restart, and gives it to no other run", async () => {
    const plant = new Plant();
    const catalog = plant.catalog({ limits: { maxActiveRuns: 1 } });
    const site = await serve({ catalog });
    const ana = await site.as("ana");
    const letGo = plant.hold("first");
    await ana.run("look", { input: { id: "first" } });
    const agreed = await ana.run("note", { input: { id: "a" }, yes: true });
    const other = await ana.run("note", { input: { id: "b" } });
    await site.close();
    letGo();

    const restarted = await serve({ catalog, db: site.db });
    const again = await restarted.as("ana");
    expect((await again.show(agreed.runId, PATIENTLY)).status).toBe("COMPLETED");
    expect((await again.show(other.runId, PATIENTLY)).status).toBe("AWAITING_CONFIRMATION");
    expect(plant.writes).toEqual(["a"]);
    const { store } = restarted.service;
    expect(await store.listRecords("acme", "consent")).toEqual([]);
  });

  it("starts no queued run that was cancelled, or whose key was revoked", async () => {
    const plant = new Plant();
    const site = await serve({ catalog: plant.catalog({ limits: { maxActiveRuns: 1 } }) });
    const [ana, root] = [await site.as("ana"), await site.as("root", ["admin"])];
    const letGo = plant.hold("first");
    await root.run("look", { input: { id: "first" } });
    const cancelled = await root.run("send", { input: { id: "a" } });
    const orphan = await ana.run("send", { input: { id: "b" } });
    expect((await root.cancel(cancelled.runId, PATIENTLY)).status).toBe("CANCELLED");
    await root.revokeKey(ana.keyId);
    letGo();
    expect((await root.show(orphan.runId, PATIENTLY)).error?.code).toBe("AUTHORITY_REVOKED");
    expect([plant.reads, plant.writes]).toEqual([["first"], []]);
  });

  it("limits one tenant's rate, and no other's", async () => {
    const tenants = [{ id: "acme", quota: { requestsPerSecond: 0.01, burst: 2 } }];
    const site = await serve({ catalog: new Plant().catalog({ tenants }) });
    const [ana, rival] = [await site.as("ana"), await site.as("rui", [], { tenant: "rival" })];
    await Promise.all([ana.me(), ana.me(), rival.me(), rival.me(), rival.me()]);
    const refusal = await refusalOf(ana.me());
    expect(refusal.code).toBe("RATE_LIMITED");
    expect(refusal.retryAfterMs).toBeGreaterThan(50_000);
  });
});

describe("budgets", () => {
  it("count runs once each, across restarts", async () => {
    const catalog = new Plant().catalog({ limits: { quota: { runs: 2, periodMs } } });
    const site = await serve({ catalog });
    const ana = await site.as("ana");
    const keyed = { input: { id: "p1" }, key: "k" };
    await ana.run("look", keyed);
    await ana.run("look", keyed);
    await start(ana, "look");
    await site.close();

    const again = await (await serve({ catalog, db: site.db })).as("ana");
    expect(await refusalOf(start(again, "look"))).toMatchObject({ status: 429, code: "QUOTA_EXCEEDED" });
    expect((await again.run("look", keyed)).goalId).toBe("look");
  });

  it("count the cost of runs, simulations and items, on every node", async () => {
    const catalog = new Plant().catalog({
      goals: [{ id: "all", inputs: ["ids"], each: { in: "ids", with: { id: "item" }, goal: "look" } }],
      limits: { quota: { cost: 11, periodMs } },
    });
    const one = await serve({ catalog });
    const [ana, elsewhere] = [await one.as("ana"), await (await serve({ catalog, db: one.db })).as("ana")];
    await start(ana, "look");
    await elsewhere.simulate("look", { input: { id: "p1" } });
    await ana.run("all", { input: { ids: ["a", "b", "c"] }, ...PATIENTLY });
    await eventually(async () => expect((await elsewhere.me()).spent).toMatchObject({ runs: 2, cost: 10 }));
    expect(await statusOf(start(elsewhere, "look"))).toBe(429);
    expect(await statusOf(elsewhere.simulate("look", { input: { id: "p1" } }))).toBe(429);
  });

  it("count the tokens that steps report", async () => {
    const site = await serve({ catalog: new Plant().catalog({ limits: { quota: { tokens: 100, periodMs } } }) });
    const ana = await site.as("ana");
    const { runId } = await start(ana, "look");
    const usage = { inputTokens: 70, outputTokens: 30 };
    const { ledger, context } = site.service;
    const meter = spendingMeter(ledger, () => context.catalogs.inForce.catalog, expect.unreachable);
    meter(
      { type: "PLAN_STEP_COMPLETED", at: 0, stepId: "s", capabilityId: "look", outputs: [], usage },
      { tenant: "acme", runId },
    );
    expect((await refusalOf(start(ana, "look"))).message).toContain('"tokens"');
  });
});

describe("sharing", () => {
  it.each([1, 8])("gives out %i slots in proportion to shares", (total) => {
    const queue = new FairQueue<string>({ total: () => total, of: (tenant) => ({ share: tenant === "big" ? 3 : 1 }) });
    for (let count = 0; count < 400; count++) for (const tenant of ["big", "small"]) queue.add(tenant, tenant, 0);
    const served: string[] = [];
    for (let oldest = 0; served.length < 400; ) {
      const job = queue.next();
      if (job === undefined) queue.free(served[oldest++] ?? "");
      else served.push(job);
    }
    expect(served.filter((tenant) => tenant === "big").length / 400).toBeCloseTo(0.75, 1);
  });

  it("refills a bucket with time, up to its burst", () => {
    const limiter = new RateLimiter();
    const waits = [0, 0, 0, 100, 9000, 9000, 9000].map((now) =>
      limiter.take("a", { requestsPerSecond: 10, burst: 2 }, now),
    );
    expect(waits).toEqual([0, 0, 100, 0, 0, 0, 100]);
  });

  it("lets a tenant past another's flood", async () => {
    const turnstile = new Turnstile();
    const order: string[] = [];
    const tenants = ["calm", ...Array.from({ length: 50 }, () => "flood"), "calm"];
    await Promise.all(tenants.map((tenant) => turnstile.pass(tenant, async () => order.push(tenant))));
    expect(order.lastIndexOf("calm")).toBeLessThan(3);
  });

  it("lets a flood through beside a request that never ends", async () => {
    const turnstile = new Turnstile();
    await turnstile.pass("flood", async () => 0);
    turnstile.pass("calm", () => new Promise(() => undefined));
    expect(await Promise.all(Array.from({ length: 50 }, () => turnstile.pass("flood", async () => 1)))).toHaveLength(
      50,
    );
  });
});
