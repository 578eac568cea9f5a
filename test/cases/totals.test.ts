import { expect, it } from "vitest";
import { failuresIn, runCases } from "./support.js";

const CALLS = `
tools: { pay: {}, send: {} }
totals: [{ id: paid, of: [pay], sum: facts.input.cents, by: facts.input.to, withinMs: 86400000 }]
constraints: [{ id: cap, before: pay, expression: totals.paid <= 2000 }]
policies:
  - text: |
      @id("small") permit (principal, action == Action::"pay", resource) when { context.totals.paid <= 1000 };
      @id("large") @confirm("treasury") permit (principal, action == Action::"pay", resource) when { context.totals.paid > 1000 };
      @id("send") permit (principal, action == Action::"send", resource);
      @id("exposed") @confirm permit (principal, action == Action::"send", resource) when { context.afterUntrusted };
`;
const PAY = { tool: "pay", input: { to: "printer", cents: 100 } };

it("judges a call on what the case says was used, and on what its agent has read", async () => {
  const approve = { user: "tess", roles: ["treasury"] };
  const cases = [
    { expect: { status: "COMPLETED" } },
    { totals: { paid: 900 }, expect: { status: "COMPLETED" } },
    { totals: { paid: 901 }, expect: { status: "AWAITING_CONFIRMATION", roles: ["treasury"] } },
    { totals: { paid: 1900 }, approve, expect: { status: "COMPLETED", writes: ["pay"] } },
    { totals: { paid: 1901 }, expect: { status: "DENIED", constraintId: "cap" } },
    { tool: "send", expect: { status: "COMPLETED" } },
    { tool: "send", afterUntrusted: true, expect: { status: "AWAITING_CONFIRMATION" } },
  ];
  const report = await runCases(cases, CALLS, PAY);
  expect(failuresIn(report)).toEqual([]);
  expect(report.unreached).toEqual({ guards: [], policies: [] });
});

it("does not count a policy that would match only once there is room", async () => {
  const report = await runCases([{ totals: { paid: 1000 }, expect: { roles: ["treasury"] } }], CALLS, PAY);
  expect(report.unreached.policies).toEqual(["small", "send", "exposed"]);
});

const POST = '{ http: { method: POST, url: "https://bank.example/pay" } }';

it.each([`run: ${POST}`, `batch: { maxSize: 10, run: ${POST} }`])("adds a list's own writes: %s", async (handler) => {
  const catalog = `
totals: [{ id: paid, of: [pay], period: day, timeZone: UTC }]
constraints: [{ id: cap, before: pay, expression: totals.paid <= 5 }]
capabilities: [{ id: pay, effect: write, requires: [to], provides: [done], ${handler} }]
goals:
  - { id: all, inputs: [payees], each: { in: payees, with: { to: item }, goal: one } }
  - { id: one, inputs: [to], achieve: [done] }
policies: [{ text: "permit (principal, action, resource);" }]`;
  const given = { goal: "all", input: { payees: [..."abcdef"] }, totals: { paid: 2 } };
  const report = await runCases(
    [{ ...given, expect: { writes: ["pay", "pay", "pay"], constraintId: "cap" } }],
    catalog,
  );
  expect(failuresIn(report)).toEqual([]);
});
