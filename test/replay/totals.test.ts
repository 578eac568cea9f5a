import { describe, expect, it } from "vitest";
import { describeStores } from "../store/databases.js";
import { stepClock } from "../support/clock.js";
import { Bank, cap, confirm, forbid, HOUR, SPENT } from "./bank.js";

const ASKING = { policies: [confirm("ask", "")] };

describeStores("trying a daily cap", (newDatabase) => {
  it("reports the second and third of three payments of 9,000", async () => {
    const bank = await Bank.open({}, { db: await newDatabase() });
    await bank.wire(9000);
    await bank.pay(9001);
    await bank.wire(9002);
    expect(await bank.changes(cap(10_000))).toEqual(["9001 ALLOW DENY", "9002 ALLOW DENY"]);
    expect((await bank.replay(cap(10_000))).summary).toEqual([
      { capabilityId: "pay", was: "ALLOW", now: "DENY", rules: ["cap"], decisions: 1 },
      { capabilityId: "wire", was: "ALLOW", now: "DENY", rules: ["cap"], decisions: 1 },
    ]);
  });
});

describe("a total that is new", () => {
  it("leaves out a write that it denies", async () => {
    const bank = await Bank.open();
    for (const cents of [6000, 5000, 4000, 1]) await bank.wire(cents);
    expect(await bank.changes(cap(10_000))).toEqual(["5000 ALLOW DENY", "1 ALLOW DENY"]);
  });

  it("is kept for each `by`, and read by guards", async () => {
    const bank = await Bank.open();
    for (const [cents, to] of [
      [60, "bob"],
      [61, "cy"],
      [62, "bob"],
    ] as const)
      await bank.wire(cents, to);
    const constraints = [{ id: "each", before: "wire", expression: "totals.spent <= 100" }];
    const totals = [{ ...SPENT, by: "facts.input.to" }];
    expect(await bank.changes({ constraints, totals })).toEqual(["62 ALLOW DENY"]);
  });

  it("is warmed up with the writes of its window, and lets them leave", async () => {
    const bank = await Bank.open();
    for (const [hours, cents] of [
      [0, 90],
      [20, 20],
      [22, 21],
      [25, 22],
    ] as const) {
      stepClock(hours * HOUR);
      await bank.wire(cents);
    }
    const since = Date.now() - 4 * HOUR;
    expect(await bank.changes(cap(120), { since })).toEqual(["21 ALLOW DENY"]);
    expect((await bank.replay(cap(120), { since })).judged).toBe(2);
  });

  it("counts a write that was asked for before its window, and sent within it", async () => {
    const bank = await Bank.open(ASKING);
    const waiting = await bank.pay(90);
    stepClock(10 * HOUR);
    await bank.approve(waiting);
    stepClock(10.5 * HOUR);
    const since = Date.now();
    await bank.pay(20);
    const rules = cap(100, { withinMs: HOUR });
    expect(await bank.changes(rules, { since })).toEqual(["20 CONFIRM DENY"]);
  });

  it("starts again with its calendar period", async () => {
    const bank = await Bank.open();
    const midnight = (Math.floor(Date.now() / (24 * HOUR)) + 2) * 24 * HOUR - Date.now();
    for (const [hours, cents] of [
      [-2, 60],
      [-1, 61],
      [1, 62],
    ] as const) {
      stepClock(midnight + hours * HOUR);
      await bank.wire(cents);
    }
    expect(await bank.changes(cap(100, { withinMs: undefined, period: "day" }))).toEqual(["61 ALLOW DENY"]);
  });

  it("loses the writes that were refused, rejected, undone or never answered", async () => {
    const bank = await Bank.open({ policies: [confirm("ask", "", "context.input.cents > 90")] });
    await bank.wire(87);
    await bank.pay(83, "bob", "checkedPay");
    await bank.rumo.reject((await bank.pay(91)).runId, { user: "ana" });
    await bank.pay(92);
    await bank.pay(80);
    await bank.pay(30);
    const rules = cap(100);
    const policies = [...(rules.policies ?? []), confirm("ask", "", "context.input.cents > 90")];
    expect(await bank.changes({ ...rules, policies })).toEqual(["30 ALLOW DENY"]);
  });

  it("judges an approved write again when it is sent", async () => {
    const bank = await Bank.open(ASKING);
    const [first, second] = [await bank.pay(60), await bank.pay(61)];
    stepClock(1000);
    await bank.approve(second);
    stepClock(2000);
    await bank.approve(first);
    const policies = [...ASKING.policies, forbid("cap", "context.totals.spent > 100")];
    expect(await bank.changes({ totals: [SPENT], policies })).toEqual(["60 CONFIRM DENY"]);
  });

  it.each([
    { name: "sent one by one", rules: {} },
    { name: "sent in batches", rules: { batch: 3 } },
    { name: "confirmed", rules: ASKING },
  ])("reckons with the whole of a list that was $name", async ({ rules }) => {
    const bank = await Bank.open(rules);
    const run = await bank.payAll(40, 40, 40, 40, 20);
    if (run.confirmation) await bank.approve(run);
    const { policies = [] } = rules as { policies?: string[] };
    const tried = { ...rules, totals: [SPENT], policies: [...policies, forbid("cap", "context.totals.spent > 100")] };
    expect((await bank.replay(tried)).summary).toMatchObject([{ now: "DENY", decisions: 2 }]);
  });

  it("denies a write whose amount it cannot read", async () => {
    const bank = await Bank.open();
    await bank.wire(0.5);
    expect((await bank.replay(cap(100))).changed).toMatchObject([{ now: "DENY", rules: ["total:spent"] }]);
  });

  it("says so when erased writes are missing from it", async () => {
    const bank = await Bank.open();
    await bank.rumo.erase({ runId: (await bank.pay(90)).runId });
    await bank.pay(20);
    expect(await bank.replay(cap(100))).toMatchObject({
      changed: [],
      unknown: 1,
      uncounted: [{ total: "spent", writes: 1 }],
    });
    const calls = await bank.replay(cap(1, { sum: undefined }));
    expect(calls).toMatchObject({ changed: [{ now: "DENY" }], uncounted: [] });
  });

  it("is unknown where it is kept by a fact that was not read", async () => {
    const bank = await Bank.open();
    await bank.wire(10);
    expect((await bank.replay(cap(100, { by: "facts.payee.name" }))).missing).toEqual([
      { capabilityId: "wire", values: ["payee"], decisions: 1 },
    ]);
  });
});

describe("a total that the runs had", () => {
  it("takes in a write that is now allowed", async () => {
    const bank = await Bank.open(cap(100));
    for (const cents of [60, 61, 40]) await bank.wire(cents);
    expect(await bank.changes(cap(130))).toEqual(["61 DENY ALLOW", "40 ALLOW DENY"]);
  });

  it("makes room where a write is now denied", async () => {
    const bank = await Bank.open(cap(100));
    for (const cents of [90, 40]) await bank.wire(cents);
    expect(await bank.changes(cap(80))).toEqual(["90 ALLOW DENY", "40 DENY ALLOW"]);
  });

  it("keeps what erased writes used", async () => {
    const bank = await Bank.open(cap(100));
    await bank.rumo.erase({ runId: (await bank.pay(90)).runId });
    await bank.pay(20);
    expect(await bank.replay(cap(100))).toMatchObject({ judged: 2, changed: [], unknown: 1, uncounted: [] });
  });

  it("counts once a write that was approved and then denied", async () => {
    const rules = cap(100);
    const bank = await Bank.open({
      ...rules,
      policies: [...(rules.policies ?? []), confirm("ask", "", "context.input.cents == 60")],
    });
    const waiting = await bank.pay(60);
    await bank.pay(50);
    await bank.approve(waiting);
    await bank.pay(40);
    expect(await bank.changes(cap(150))).toEqual(["60 CONFIRM ALLOW", "60 DENY ALLOW"]);
  });

  it("denies the same items of a list when only its window changes", async () => {
    const bank = await Bank.open(cap(100));
    await bank.payAll(40, 40, 30, 30);
    expect(await bank.replay(cap(100, { withinMs: HOUR }))).toMatchObject({ judged: 4, changed: [] });
  });
});
