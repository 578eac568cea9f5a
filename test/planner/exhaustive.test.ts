import fc from "fast-check";
import { expect, it } from "vitest";
import { RISK_LEVELS, riskRank } from "../../src/model/risk.js";
import { idsOf, plannerFor } from "./support.js";

const someFacts = (minLength: number, maxLength: number): fc.Arbitrary<string[]> =>
  fc.uniqueArray(fc.constantFrom("a", "b", "c", "d", "e"), { minLength, maxLength });
const maybe = <Value>(...values: Value[]): fc.Arbitrary<Value | undefined> =>
  fc.option(fc.constantFrom(...values), { nil: undefined, freq: 2 });

const capability = fc.record({
  requires: someFacts(0, 2),
  provides: someFacts(1, 2),
  latencyMs: fc.constantFrom(0, 10, 20, 50),
  cost: fc.constantFrom(0, 0, 1, 2, 5),
  risk: fc.constantFrom("LOW", "LOW", "LOW", "MEDIUM", "HIGH"),
  confidence: fc.constantFrom(1, 1, 1, 0.9),
});
const cases = fc.record({
  capabilities: fc.array(capability, { minLength: 4, maxLength: 8 }),
  achieve: someFacts(1, 3),
  objective: fc.constantFrom("COMPLETE_TASK", "MINIMIZE_LATENCY", "MINIMIZE_COST", "MAXIMIZE_CONFIDENCE"),
  maxCost: maybe(2, 6, 12),
  deadlineMs: maybe(20, 60, 120),
  maxRisk: maybe("MEDIUM" as const),
  minConfidence: maybe(0.95),
  /** A soft constraint asks to do without this capability. */
  avoided: maybe("c0", "c1"),
});
type Case = typeof cases extends fc.Arbitrary<infer Value> ? Value : never;
type Step = Case["capabilities"][number] & { id: string };

/** When the goal is reached by these steps, each started as early as it can be. Infinity if any never can. */
function latencyOf(steps: readonly Step[], goal: readonly string[]): number {
  const times = new Map<string, number>();
  const endOf = (step: Step): number =>
    Math.max(0, ...step.requires.map((fact) => times.get(fact) ?? Infinity)) + step.latencyMs;
  for (const _ of steps) {
    for (const step of steps) {
      for (const fact of step.provides) times.set(fact, Math.min(times.get(fact) ?? Infinity, endOf(step)));
    }
  }
  return Math.max(...goal.map((fact) => times.get(fact) ?? Infinity), ...steps.map(endOf));
}

/** The figures of a set of steps, most important first. Undefined if it is no plan. */
function rankOf(steps: readonly Step[], given: Case): number[] | undefined {
  const latency = latencyOf(steps, given.achieve);
  const cost = steps.reduce((sum, step) => sum + step.cost, 0);
  const confidence = Math.min(1, ...steps.map((step) => step.confidence));
  const risks = RISK_LEVELS.toReversed()
    .slice(0, 3)
    .map((level) => steps.filter(({ risk }) => risk === level).length);
  const isTooRisky = steps.some(({ risk }) => riskRank(risk) > riskRank(given.maxRisk ?? "CRITICAL"));
  if (latency > (given.deadlineMs ?? 1e9) || cost > (given.maxCost ?? 1e9)) return undefined;
  if (isTooRisky || confidence < (given.minConfidence ?? 0)) return undefined;
  const first = { COMPLETE_TASK: 0, MINIMIZE_LATENCY: latency, MINIMIZE_COST: cost, MAXIMIZE_CONFIDENCE: -confidence };
  const soft = Number(steps.some(({ id }) => id === given.avoided));
  return [first[given.objective], ...risks, -confidence, soft, latency, cost, steps.length];
}

function bestRank(all: readonly Step[], given: Case): number[] | undefined {
  const subsets = Array.from({ length: 2 ** all.length }, (_, mask) =>
    all.filter((_step, index) => mask & (1 << index)),
  );
  const ranks = subsets.map((steps) => rankOf(steps, given)).filter((rank) => rank !== undefined);
  return ranks.sort((a, b) => a.map((figure, index) => figure - (b[index] ?? 0)).find((gap) => gap !== 0) ?? 0)[0];
}

it("finds what exhaustive search finds, whatever the catalog's order", async () => {
  let planned = 0;
  const property = fc.asyncProperty(cases, async (given) => {
    const { capabilities: drawn, avoided, ...goal } = given;
    const capabilities = drawn.map((fields, index) => ({ id: `c${index}`, ...fields }));
    const expression = `!("${avoided}" in plan.capabilityIds)`;
    const constraints = avoided === undefined ? [] : [{ id: "avoid", hard: false, expression }];
    const provided = capabilities.flatMap(({ provides }) => provides);
    fc.pre(goal.achieve.every((fact) => provided.includes(fact)));
    const rest = { constraints, goals: [{ id: "main", ...goal }] };
    const result = (await plannerFor({ capabilities, ...rest })).plan();

    const best = bestRank(capabilities, given);
    const plan = result.selectedPlan;
    if (plan === undefined) {
      expect(best).toBeUndefined();
      const isOnlyUnsure = bestRank(capabilities, { ...given, minConfidence: undefined }) !== undefined;
      expect(result.status).toBe(isOnlyUnsure ? "REQUIRES_REVIEW" : "NO_PLAN");
      expect(result.rejectedReasons).not.toEqual([]);
      return;
    }
    planned++;
    const [steps = [], ...others] = [plan, ...result.alternatives].map((one) =>
      capabilities.filter(({ id }) => idsOf(one).includes(id)),
    );
    expect(rankOf(steps, given)).toEqual(best);
    expect(plan.estimate.latencyMs).toBe(latencyOf(steps, goal.achieve));
    expect(result.search.optimal).toBe(true);
    for (const other of others) expect(rankOf(other, given)).toBeDefined();
    for (const [figure, objective] of [
      ["latencyMs", "MINIMIZE_LATENCY"],
      ["cost", "MINIMIZE_COST"],
    ] as const) {
      const least = Math.min(...[plan, ...result.alternatives].map(({ estimate }) => estimate[figure]));
      expect(least).toBe(bestRank(capabilities, { ...given, objective })?.[0]);
    }
    const reversed = (await plannerFor({ capabilities: capabilities.toReversed(), ...rest })).plan();
    expect(reversed.selectedPlan?.fingerprint).toBe(plan.fingerprint);
  });
  await fc.assert(property, { seed: 2026, numRuns: 400 });
  expect(planned).toBeGreaterThan(100);
}, 60_000);
