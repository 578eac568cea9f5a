import { expect, it } from "vitest";
import { checkCatalog } from "../../src/catalog/load.js";

const run = () => ({});
const look = { id: "look", effect: "read", requires: ["id"], provides: ["record"], run };
const pay = { id: "pay", requires: ["record"], provides: ["paid"], context: { cents: "facts.record.cents" }, run };
const PERMIT_ALL = "permit (principal, action, resource);";

function policy(text: string): object {
  return { policies: [{ text: `${PERMIT_ALL}\n${text}` }] };
}

async function found(more: object): Promise<string[]> {
  const catalog = { capabilities: [look, pay], goals: [{ id: "pay", inputs: ["id"], achieve: ["paid"] }], ...more };
  return (await checkCatalog(catalog as never)).diagnostics.map(({ severity, code }) => `${severity} ${code}`);
}

it("finds nothing in sound rules", async () => {
  const forbid = 'forbid (principal, action, resource) when { context has cents && context.risk == "HIGH" };';
  expect(await found(policy(forbid))).toEqual([]);
});

it.each([
  ["error POLICY_ANNOTATION", policy('@confirm permit (principal, action == Action::"look", resource);')],
  ["warning POLICY_UNKNOWN_CONTEXT", policy("forbid (principal, action, resource) when { context has cnets };")],
  ["warning POLICY_UNKNOWN_VALUE", policy('forbid (principal, action, resource) when { context.risk == "high" };')],
  [
    "warning POLICY_UNKNOWN_ACTION",
    {
      capabilities: [look, pay, { id: "peek", use: "look", as: { record: "other" } }],
      ...policy('permit (principal, action == Action::"peek", resource);'),
    },
  ],
  ["error FACT_NOT_KNOWN", { constraints: [{ id: "open", expression: "facts.record.open" }] }],
  ["warning FACT_NOT_KNOWN", { constraints: [{ id: "open", expression: 'facts.idd == "1"' }] }],
  [
    "warning FACT_NOT_KNOWN",
    { capabilities: [look, { ...pay, compensation: "undo" }, { id: "undo", requires: ["receipt"], run }] },
  ],
  ["error UNKNOWN_VARIABLE", { capabilities: [look, { ...pay, resource: "day/${string(now)}" }] }],
])("reports a rule that cannot do what it seems to: %s", async (expected, more) => {
  expect(await found(more)).toEqual([expected]);
});
