import { DecisionCheck } from "../../src/audit/check-decisions.js";
import type { AuditProblem } from "../../src/audit/check-run.js";
import type { Decision, DecisionsOptions, Rumo } from "../../src/index.js";
import type { Store } from "../../src/store/store.js";
import { contextOf } from "../support/context.js";

export const ANA = { user: "ana" };
export const MIA = { user: "mia", roles: ["manager"] };
export const TOM = { user: "tom", roles: ["treasury"] };

const over = (cents: number): string => `when { context has cents && context.cents > ${cents} }`;
export const POLICIES = [
  {
    text: `@id("all") permit (principal, action, resource);
      @id("large") @confirm("manager") permit (principal, action, resource) ${over(100)};
      @id("larger") @confirm("treasury") permit (principal, action, resource) ${over(1000)};
      @id("huge") forbid (principal, action, resource) ${over(10_000)};
      @id("no-guests") forbid (principal in Role::"guest", action, resource);`,
  },
];

/** `pay` takes a manager above 100 and treasury too above 1000, and is denied above 10,000. */
export function payments(pay: object = {}, more: Record<string, object[]> = {}): object {
  const { capabilities = [], goals = [], constraints = [], ...rest } = more;
  return {
    capabilities: [
      {
        id: "pay",
        effect: "write",
        requires: ["to", "cents"],
        provides: ["paid"],
        summary: "Pay ${facts.cents} to ${facts.to}",
        context: { cents: "facts.cents" },
        run: () => true,
        ...pay,
      },
      ...capabilities,
    ],
    constraints: [{ id: "not-eve", before: "pay", expression: 'facts.to != "eve"' }, ...constraints],
    goals: [
      { id: "pay", inputs: ["to", "cents"], optional: ["card"], achieve: ["paid"] },
      {
        id: "pay-all",
        inputs: ["list"],
        each: { in: "list", with: { to: "item.to", cents: "item.cents" }, goal: "pay" },
      },
      ...goals,
    ],
    policies: POLICIES,
    ...rest,
  };
}

export async function storeOf(rumo: Rumo): Promise<Store> {
  return (await contextOf(rumo).storage.memory()).store;
}

export async function indexProblems(store: Store): Promise<AuditProblem[]> {
  const check = new DecisionCheck(store.tables);
  const problems: AuditProblem[] = [];
  for await (const run of store.journal.runs({})) problems.push(...(await check.add(run)));
  return [...problems, ...(await check.finish())];
}

/** One page. It throws unless the index agrees with the journal. */
export async function listed(rumo: Rumo, options: DecisionsOptions = {}): Promise<Decision[]> {
  const { decisions } = await rumo.decisions(options);
  const [problem] = await indexProblems(await storeOf(rumo));
  if (problem !== undefined) throw new Error(problem.message);
  return decisions;
}

export async function kinds(rumo: Rumo, options: DecisionsOptions = {}): Promise<string[]> {
  return (await listed(rumo, options)).map(({ decision, capabilityId }) => `${decision} ${capabilityId}`);
}
