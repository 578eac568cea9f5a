import type { Objective } from "../../model/goal.js";
import type { Plan } from "../../model/plan.js";
import { breachesOfStep } from "../allow/bounds.js";
import type { Removal } from "../allow/candidate.js";
import { planOf } from "../build/plan-of.js";
import { tidy } from "../build/plan-view.js";
import type { Space } from "../compile/compile.js";
import { judgeView, viewOf } from "../compile/judge.js";
import { exceededLimit } from "../impact.js";
import type { Solution } from "../search/problem.js";
import { rankingFor } from "../search/ranking.js";
import type { Selected } from "../select/selection.js";
import { allowanceOf } from "../situation.js";
import { choicesOf } from "./alternatives.js";
import { outdoesEveryRival } from "./corners.js";
import type { Explorer } from "./explorer.js";

export interface RuledOut {
  plan: Plan;
  reasons: readonly string[];
}

/** The plans that would have been the best, the fastest or the cheapest but for a bound or a constraint. */
export function ruledOutBeside({ space, problem, removals, plan }: Selected, explorer: Explorer): RuledOut[] {
  const isBounded = problem.maxCost < Infinity || problem.maxLatency < Infinity || problem.judge !== undefined;
  if (!isBounded && problem.operators === space.problem.operators) return [];
  if (!explorer.canAfford(problem)) return [];
  const { objective } = space.situation;
  const solutions = [unboundedBest(space, objective, explorer) ?? []].flat();
  for (const [corner, aim] of [
    ["latency", "MINIMIZE_LATENCY"],
    ["cost", "MINIMIZE_COST"],
  ] as const) {
    if (aim === objective || solutions.some((known) => outdoesEveryRival(space.problem, known, corner))) continue;
    const best = unboundedBest(space, aim, explorer);
    if (best !== undefined) solutions.push(best);
  }
  return ruledOutAmong(space, solutions, removals, plan.each).slice(
    0,
    space.situation.catalog.limits.maxPlanAlternatives,
  );
}

export function unboundedBest(
  { problem, situation }: Space,
  objective: Objective,
  explorer: Explorer,
): Solution | undefined {
  return explorer.search(objective === situation.objective ? problem : { ...problem, ranking: rankingFor(objective) })
    ?.best;
}

export function ruledOutAmong(
  space: Space,
  solutions: readonly Solution[],
  removals: readonly Removal[],
  each?: Plan["each"],
): RuledOut[] {
  const distinct = new Map(solutions.map((solution) => [choicesOf(solution), solution]));
  return [...distinct.values()].flatMap((solution) => {
    const reasons = violationsOf(space, solution);
    return reasons.length === 0
      ? []
      : { plan: planOf(space, solution, removals, { strategy: "SEARCH", each }), reasons };
  });
}

function violationsOf(space: Space, { steps, figures }: Solution): string[] {
  const { situation } = space;
  const { catalog, say } = situation;
  const operators = steps.map(({ operator }) => operator);
  const used = operators.flatMap((operator) => space.candidates[operator] ?? []);
  const reasons = used.flatMap((candidate) => breachesOfStep(situation, candidate)).map(({ reason }) => reason);

  const { cost, latencyMs } = allowanceOf(situation);
  if (tidy(figures.cost) > tidy(cost)) reasons.push(say.costOver(figures.cost, cost));
  if (tidy(figures.latency) > latencyMs) reasons.push(say.latencyOver(figures.latency, Math.max(0, latencyMs)));

  const view = viewOf(space, operators, figures);
  const exceeded = exceededLimit(catalog, view.blastRadius);
  if (exceeded !== undefined) reasons.push(say.blastRadiusOver(exceeded.dimension, exceeded.count, exceeded.limit));
  for (const { id, expression } of judgeView(situation, catalog.planConstraints, view).violated) {
    reasons.push(say.constraintBroken(id, expression));
  }
  return [...new Set(reasons)];
}
