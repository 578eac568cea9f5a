import { describe, expect, it } from "vitest";
import { Refused } from "../../src/index.js";
import { Bank, forbid, type Rules } from "./bank.js";

const GUARD = { id: "payee", before: ["wire", "pay"], expression: "!facts.payee.blocked" };
const guarded = { constraints: [GUARD] };
const bar = (when: string): string => `forbid (principal, action == Action::"payee.get", resource) when { ${when} };`;

function gone(): never {
  throw new Refused("No such payee.");
}

const CAUSES: [string, Rules][] = [
  ["is denied at planning", { policies: [bar("true")] }],
  ["is denied by a guard", { constraints: [{ id: "no", before: "payee.get", expression: "facts.input.cents > 99" }] }],
  ["fails", { more: [{ patch: "payee.get", run: gone }] }],
];

describe.each(CAUSES)("a call whose read %s", (name, cause) => {
  const rules = { ...cause, constraints: [GUARD, ...(cause.constraints ?? [])] };
  const ofWire = async (tried: Rules) => {
    const bank = await Bank.open(rules);
    await bank.wire(10);
    const { changed, missing } = await bank.replay(tried);
    return [...changed, ...missing].filter(({ capabilityId }) => capabilityId === "wire");
  };

  it("stays denied while it needs that read", async () => {
    expect(await ofWire(rules)).toEqual([]);
  });

  it("is judged by the other rules once it does not", async () => {
    expect(await ofWire(cause)).toMatchObject([{ was: "DENY", now: "ALLOW" }]);
    expect(await ofWire({ ...cause, policies: [...(cause.policies ?? []), forbid("no", "true")] })).toEqual([]);
  });

  it("is unknown if another read could give the fact", async () => {
    const other = { id: "payee.find", requires: ["input"], provides: ["payee"], run: { expr: "{'blocked': false}" } };
    expect(await ofWire({ ...rules, more: [...(cause.more ?? []), other] })).toMatchObject([{ decisions: 1 }]);
  });

  it("is unknown once the read is allowed, unless it would fail again", async () => {
    expect(await ofWire(guarded)).toMatchObject(name === "fails" ? [] : [{ values: ["payee"], decisions: 1 }]);
  });
});

it("a goal that was denied for a read is allowed once it needs that read no more", async () => {
  const policies = [bar("true")];
  const bank = await Bank.open({ ...guarded, policies });
  await bank.pay(10).catch(() => undefined);
  expect(await bank.rumo.replay()).toMatchObject({ changed: [], unknown: 0 });
  expect(await bank.replay({ policies })).toMatchObject({
    changed: [{ capabilityId: "pay", now: "ALLOW" }],
    unknown: 0,
  });
});

it("a write is denied with a read that only its goal needs", async () => {
  const bank = await Bank.open();
  await bank.pay(10, "bob", "checkedPay");
  expect(await bank.changes({ policies: [bar("true")] })).toEqual(["10 ALLOW DENY", "10 ALLOW DENY"]);
});

it("a write is unknown if a read that it needs has become a write", async () => {
  const bank = await Bank.open(guarded);
  await bank.wire(10);
  await bank.pay(11);
  const report = await bank.replay({ ...guarded, more: [{ patch: "payee.get", effect: "write" }] });
  expect(report).toMatchObject({ judged: 2, changed: [], unknown: 2 });
});

it("denials that were folded are unknown", { timeout: 120_000 }, async () => {
  const bank = await Bank.open({ policies: [forbid("never", "true")] });
  await Promise.all(Array.from({ length: 1011 }, () => bank.wire(10)));
  // Past the thousandth, the 1st, 2nd, 4th and 8th are stored.
  expect(await bank.replay({}, { limit: 0 })).toMatchObject({
    judged: 1011,
    omitted: 1004,
    unknown: 7,
    missing: [{ capabilityId: "*", values: ["(folded)"], decisions: 7 }],
  });
  expect(await bank.replay({}, { until: Date.now() - 3_600_000 })).toMatchObject({ judged: 0 });
});
