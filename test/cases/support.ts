import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type CaseResult, createRumo, type Rumo, type TestReport } from "../../src/index.js";
import { tempProject } from "../support/cli.js";

export const SHOP = `
tools:
  pay: { summary: "Pay \${facts.input.cents}" }
  "list_*": { effect: read }
  wipe: { hidden: true }
capabilities:
  - id: order.get
    provides: [order]
    run: { http: { url: "\${env.NOT_SET}/orders/\${facts.orderId}" } }
  - { id: crm.get, provides: [customer], latencyMs: 1, run: { http: { url: "\${env.NOT_SET}/crm" } } }
  - { id: crm.backup, provides: [customer], latencyMs: 900, run: { http: { url: "\${env.NOT_SET}/backup" } } }
  - id: order.refund
    requires: [customer]
    provides: [refunded]
    context: { cents: facts.order.cents }
    run: { http: { method: POST, url: "\${env.NOT_SET}/orders/\${facts.orderId}/refund" } }
constraints:
  - { id: delivered, before: order.refund, expression: facts.order.status == "delivered", message: Not delivered. }
  - { id: positive, before: pay, expression: facts.input.cents > 0 }
goals:
  - { id: refund, inputs: [orderId], achieve: [refunded] }
  - { id: look, inputs: [orderId], achieve: [order] }
policies:
  - text: |
      @id("support") permit (principal in Role::"support", action, resource);
      @id("large") @confirm("manager") permit (principal in Role::"support", action == Action::"order.refund", resource)
      when { context.cents > 100000 };
      @id("huge") forbid (principal, action == Action::"order.refund", resource) when { context.cents > 900000 };
`;

export const REFUND = {
  goal: "refund",
  input: { orderId: "8" },
  user: "ana",
  roles: ["support"],
  results: { "order.get": { status: "delivered", cents: 100 }, "crm.get": {} },
};

export async function openProject(files: Record<string, string | object>): Promise<{ rumo: Rumo; folder: string }> {
  const folder = tempProject({ "rumo.yaml": SHOP, ...files });
  const rumo = await createRumo({ catalog: join(folder, "rumo.yaml"), env: {} });
  onTestFinished(() => rumo.close());
  return { rumo, folder };
}

export async function runCases(cases: readonly object[], catalog = SHOP, defaults: object = {}): Promise<TestReport> {
  const named = cases.map((each, index) => ({ name: `case ${index}`, ...each }));
  const { rumo } = await openProject({ "rumo.yaml": catalog, "a.test.yaml": { defaults, cases: named } });
  return rumo.test();
}

/** A refund, but for what is given. */
export async function runRefund(given: object): Promise<CaseResult> {
  return (await runCases([given], SHOP, REFUND)).cases[0] as CaseResult;
}

/** Empty if all passed, and otherwise readable in a failing assertion. */
export function failuresIn({ cases }: TestReport): CaseResult[] {
  return cases.filter(({ passed }) => !passed);
}
