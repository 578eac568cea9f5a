import { describe, expect, it, vi } from "vitest";
import type { Rumo, Run } from "../../src/index.js";
import { Permits, range } from "../flow/permits.js";
import { logged, open } from "../runs/harness.js";
import { describeStores } from "../store/databases.js";
import { stepClock } from "../support/clock.js";
import { ADMIN, askAbove, capAt, PERMIT, policy, TREASURY } from "./till.js";

const MINUTE = 60_000;
const STOP = { ...ADMIN, reason: "An incident" };
const PAID = { id: "paid", of: "pay", sum: "facts.cents", withinMs: 10 * MINUTE };
const guard = (expression: string) => ({ constraints: [{ id: "cap", before: "pay", expression }] });
const GUARD = guard("totals.paid <= 100");
const unavailable = () => Object.assign(new Error("Unavailable"), { status: 503 });

/** `wait` would miss a review that is asked for at once. */
async function carryOn(rumo: Rumo, runId: string): Promise<Run> {
  await rumo.unpause(ADMIN);
  await vi.waitUntil(async () => (await rumo.show(runId)).status !== "RUNNING", { timeout: 30_000 });
  return rumo.show(runId);
}

/** A payment of 90 has been left in doubt, and a pause holds back its resend, but nobody else's writes. */
async function inDoubt(rules: object, db = ":memory:") {
  const { write, inputs } = logged();
  let isDown = true;
  const pay = async (): Promise<boolean> => {
    if (!isDown) return true;
    isDown = false;
    await rumo.pause({ ...STOP, requester: "ana" });
    throw unavailable();
  };
  const fields = { requires: ["cents"], provides: ["paid"], idempotent: true, retry: { baseDelayMs: 1 } };
  const catalog = {
    capabilities: [write("pay", fields, pay)],
    goals: [{ id: "pay", inputs: ["cents"], achieve: ["paid"] }],
    totals: [PAID],
    ...policy(PERMIT),
    ...rules,
  };
  const rumo = await open(catalog, { db });
  const { runId, status } = await rumo.run("pay", { input: { cents: 90 }, user: "ana" });
  expect(status).toBe("PAUSED");
  return {
    rumo,
    runId,
    pay: (cents: number) => rumo.run("pay", { input: { cents }, user: "bo" }),
    resend: () => carryOn(rumo, runId),
    sent: () => inputs.pay.map((input) => (input as { cents: number }).cents),
    used: async () => (await rumo.totals()).totals.map(({ uses }) => uses[0]?.used ?? 0),
    changes: async (tried: object = {}) => (await rumo.replay({ catalog: { ...catalog, ...tried } as never })).changed,
  };
}

describeStores("a write in doubt that has left its window", (newDatabase) => {
  it.each([
    ["a guard", GUARD],
    ["policy", policy(capAt(100))],
    ["the want of another role", policy(askAbove(100))],
  ])("is kept from being sent again by %s, once its room is taken", async (_, rules) => {
    const { pay, resend, sent, used, changes } = await inDoubt(rules, await newDatabase());
    stepClock(11 * MINUTE);
    await pay(91);
    const run = await resend();
    expect(run).toMatchObject({ status: "REQUIRES_REVIEW", error: { code: "WRITE_IN_DOUBT" } });
    expect(run.error?.message).toContain('The total "paid" has 91 used, and this would make 181.');
    expect([sent(), await used(), await changes()]).toEqual([[90, 91], [91], []]);
  });

  it("is sent again if there is room, and takes that room", async () => {
    const { pay, resend, sent, used, changes } = await inDoubt(GUARD, await newDatabase());
    stepClock(11 * MINUTE);
    await pay(10);
    expect([(await resend()).status, (await pay(1)).error?.code]).toEqual(["COMPLETED", "CONSTRAINT_VIOLATED"]);
    expect([sent(), await used(), await changes()]).toEqual([[90, 10, 90], [100], []]);
  });

  it("takes no room by a resend that a pause withholds", async () => {
    const { rumo, runId, pay, resend, sent, used } = await inDoubt(GUARD, await newDatabase());
    stepClock(11 * MINUTE);
    expect([(await rumo.resume(runId)).status, await used()]).toEqual(["PAUSED", [0]]);
    await pay(91);
    expect([(await resend()).status, sent()]).toEqual(["REQUIRES_REVIEW", [90, 91]]);
  });

  it("does not pass the cap together with a write that races it", async () => {
    const { pay, resend, sent, used } = await inDoubt(GUARD, await newDatabase());
    stepClock(11 * MINUTE);
    await Promise.all([resend(), pay(91)]);
    expect([sent().length, await used()]).toEqual([2, [sent()[1]]]);
  });
});

describeStores("a write in doubt that is still in its window", (newDatabase) => {
  it("is sent again whatever others have used, and counts once from then", async () => {
    const { rumo, pay, resend, sent, used } = await inDoubt(policy(askAbove(100)), await newDatabase());
    const { runId, confirmation } = await pay(50);
    await rumo.approve(runId, { fingerprint: confirmation?.fingerprint ?? "", ...TREASURY });
    stepClock(6 * MINUTE);
    expect([(await resend()).status, sent(), await used()]).toEqual(["COMPLETED", [90, 50, 90], [140]]);
    stepClock(12 * MINUTE);
    expect(await used()).toEqual([90]);
  });
});

describe("a resend", () => {
  it("keeps its figure in a total that it has not left", async () => {
    const totals = [PAID, { ...PAID, id: "ever", withinMs: undefined }];
    const rules = { totals, ...guard("totals.paid <= 100 && (facts.cents < 90 || totals.ever <= 90)") };
    const { pay, resend, used } = await inDoubt(rules);
    stepClock(11 * MINUTE);
    await pay(10);
    expect([(await resend()).status, await used()]).toEqual(["COMPLETED", [100, 100]]);
  });

  it("gives its write a new date in a replay too", async () => {
    const { pay, resend, changes } = await inDoubt({ totals: [] });
    stepClock(11 * MINUTE);
    await resend();
    await pay(11);
    expect(await changes({ totals: [PAID], ...GUARD })).toMatchObject([{ user: "bo", now: "DENY" }]);
  });

  it.each([
    [2, [3, 1, 1, 3]],
    [3, [3, 1, 1, 1]],
  ])("of a batch of 3, after %i other writes under a cap of 5, goes whole or not at all", async (others, sizes) => {
    const permits = new Permits(3);
    const totals = [{ id: "released", of: "release", withinMs: 10 * MINUTE }];
    const cap = 'forbid (principal, action == Action::"release", resource) when { context.totals.released > 5 };';
    const release = { idempotent: true, retry: { baseDelayMs: 1 } };
    const rumo = await open(permits.catalog({ release, catalog: { totals, ...policy(PERMIT + cap) } }));
    permits.answer = async () => {
      permits.answer = (ids) => permits.apply(ids);
      await rumo.pause({ ...STOP, requester: "ana" });
      throw unavailable();
    };
    const { runId } = await rumo.run("all", { user: "ana" });
    stepClock(11 * MINUTE);
    for (const index of range(others)) await rumo.run("one", { input: { permitId: 10 + index }, user: "bo" });
    await carryOn(rumo, runId);
    expect(permits.sizes).toEqual(sizes);
  });
});
