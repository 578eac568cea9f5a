import { describe, expect, it } from "vitest";
import { stepClock } from "../support/clock.js";
import { Bank, cap, confirm, forbid, HOUR, type Rules, SPENT } from "./bank.js";

const LARGE = confirm("large", "", "context.input.cents > 50");
const ON_RECEIPT = '@confirm permit (principal, action == Action::"receipt", resource);';
const bar = (id: string): string => `forbid (principal, action == Action::"${id}", resource);`;
const also = (rules: Rules, ...policies: string[]): Rules => ({
  ...rules,
  policies: [...(rules.policies ?? []), ...policies],
});
const WEEK = { withinMs: 168 * HOUR };
/** Of receipts and calls. */
const RECEIPTS = cap(100, { of: ["receipt", "wire"] });

async function changesOf(bank: Bank, rules: Rules): Promise<string[]> {
  const { changed, missing } = await bank.replay(rules);
  return [
    ...changed.map(({ capabilityId, was, now }) => `${capabilityId} ${was} ${now}`),
    ...missing.map(({ capabilityId, values }) => `${capabilityId} lacks ${values}`),
  ].sort();
}

describe("a write that waited, and now would not", () => {
  it.each(["never", "late", "after it expired"])("counts from when it was asked for, if approved %s", async (when) => {
    const bank = await Bank.open({ policies: [LARGE] });
    const run = await bank.pay(60);
    stepClock(HOUR);
    await bank.wire(41);
    stepClock(when === "late" ? 2 * HOUR : 100 * HOUR);
    if (when !== "never") await bank.approve(run).catch(() => undefined);
    if (when === "after it expired") await bank.approve(await bank.rumo.show(run.runId));
    await bank.wire(40);
    expect((await bank.changes(cap(100, WEEK))).sort()).toEqual(["41 ALLOW DENY", "60 CONFIRM ALLOW"]);
  });

  it("counts from then, though it was denied once approved", async () => {
    const bank = await Bank.open(also(cap(100), LARGE));
    const run = await bank.pay(60);
    await bank.wire(50);
    await bank.approve(run);
    expect(await bank.changes(cap(100))).toEqual(["60 CONFIRM ALLOW", "50 ALLOW DENY", "60 DENY ALLOW"]);
  });

  it("comes off as soon as it is refused", async () => {
    const bank = await Bank.open({ policies: [LARGE] });
    const run = await bank.pay(67);
    stepClock(HOUR);
    await bank.wire(41);
    stepClock(2 * HOUR);
    await bank.approve(run);
    expect(await bank.changes(cap(100))).toEqual(["67 CONFIRM ALLOW"]);
  });

  it.each([true, false])("takes with it the write that follows it (approved: %s)", async (isApproved) => {
    const bank = await Bank.open({ policies: [LARGE] });
    const run = await bank.pay(60, "bob", "checkedPay");
    stepClock(HOUR);
    for (const cents of [41, 40]) await bank.wire(cents);
    if (isApproved) await bank.approve(run);
    expect(await bank.changes(RECEIPTS)).toEqual(["60 CONFIRM ALLOW", "41 ALLOW DENY"]);
  });

  it("still waits while another write of its confirmation does", async () => {
    const bank = await Bank.open({ policies: [LARGE, ON_RECEIPT] });
    await bank.pay(60, "bob", "checkedPay");
    await bank.wire(41);
    expect(await changesOf(bank, also(cap(100), ON_RECEIPT))).toEqual(["pay CONFIRM ALLOW"]);
  });
});

describe.each([
  ["sent at once", []],
  ["approved", [ON_RECEIPT]],
])("of two writes that were %s", (_, policies) => {
  const was = policies.length > 0 ? "CONFIRM" : "ALLOW";
  const history = async (cents = 60): Promise<Bank> => {
    const bank = await Bank.open({ policies });
    const run = await bank.pay(cents, "eve", "checkedPay");
    if (run.confirmation) await bank.approve(run);
    await bank.wire(50);
    return bank;
  };
  const notEve = forbid("eve", 'context.input.to == "eve"');

  it("the second is neither sent nor counted if the first is denied", async () => {
    const [bank, tried] = [await history(), also(RECEIPTS, notEve, ...policies)];
    expect(await changesOf(bank, tried)).toEqual(["pay ALLOW DENY", `receipt ${was} DENY`]);
    expect((await bank.replay(tried)).changed[1]).toMatchObject({
      rules: ["eve"],
      reason: expect.stringContaining('"pay" is denied'),
    });
  });

  it("the first is neither sent nor counted if the second is denied beforehand", async () => {
    const tried = also(cap(100), bar("receipt"));
    expect(await changesOf(await history(), tried)).toEqual(["pay ALLOW DENY", `receipt ${was} DENY`]);
    const live = await Bank.open(tried);
    await live.pay(60, "eve", "checkedPay").catch(() => undefined);
    await live.wire(50);
    expect((await live.rumo.decisions({ decision: "ALLOWED" })).decisions).toMatchObject([{ capabilityId: "wire" }]);
  });

  it("nothing is undone if the first is denied", async () => {
    expect(await changesOf(await history(63), { policies: [notEve, ...policies] })).toContain("unpay ALLOW DENY");
  });

  it("the second is unknown if another write could stand in for the first", async () => {
    const more = [{ id: "cheque", effect: "write", requires: ["input"], provides: ["paid"], run: () => "paid" }];
    const changes = await changesOf(await history(), { policies: [notEve, ...policies], more });
    expect(changes).toEqual(["pay ALLOW DENY", "receipt lacks (a plan)"]);
  });

  it("the second goes on if the first is skipped", async () => {
    const changes = await changesOf(await history(), { policies, pay: { skipWhen: "facts.input.cents > 1" } });
    expect(changes).toEqual(["pay ALLOW DENY"]);
  });
});

it("a decision is unknown if it turns on whether an unknown write is in its total", async () => {
  const bank = await Bank.open();
  await bank.pay(60);
  for (const cents of [10, 50]) await bank.wire(cents);
  const constraints = [{ id: "score", before: "pay", expression: "facts.score > 3" }];
  expect(await changesOf(bank, { ...cap(100), constraints })).toEqual(["pay lacks score", "wire lacks (a total)"]);
  expect(await changesOf(bank, { totals: [SPENT], constraints })).toEqual(["pay lacks score"]);
});

it("a write that was denied at planning stays so while another of its goal is", async () => {
  const policies = [bar("payee.get")];
  const bank = await Bank.open({ policies });
  await bank.pay(60, "bob", "checkedPay").catch(() => undefined);
  const paying = async (rules: Rules) => (await changesOf(bank, rules)).filter((line) => line.startsWith("pay "));
  expect(await paying({})).toEqual(["pay DENY ALLOW"]);
  expect(await paying({ policies: [bar("receipt")] })).toEqual([]);
});
