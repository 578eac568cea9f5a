import type { Objective } from "../../model/goal.js";
import type { Plan } from "../../model/plan.js";
import type { Candidate } from "../allow/candidate.js";
import { planOf } from "../build/plan-of.js";
import { addWaits } from "../build/waits.js";
import type { Space } from "../compile/compile.js";
import { without } from "../compile/narrow.js";
import type { Figures, Problem, Solution } from "../search/problem.js";
import { compareFigures, compareOn, rankingFor } from "../search/ranking.js";
import type { Selected } from "../select/selection.js";
import { type Corner, mayBeBeaten } from "./corners.js";
import type { Explorer } from "./explorer.js";

export interface Alternative {
  plan: Plan;
  figures: Figures;
  /** The figures on which it beats the selected plan, and is the best that was found. */
  corners: readonly Corner[];
}

const CORNERS: readonly (readonly [Corner, Objective])[] = [
  ["latency", "MINIMIZE_LATENCY"],
  ["cost", "MINIMIZE_COST"],
  ["risk", "MINIMIZE_RISK"],
];

/** The other corners of the trade-off, and then the best plans that avoid one step of the selected plan. Best first. */
export function alternativesTo(selected: Selected, explorer: Explorer): Alternative[] {
  const { space, problem, solution, removals, plan } = selected;
  const limit = space.situation.catalog.limits.maxPlanAlternatives;
  const contested = limit > 0 && explorer.canAfford(problem) ? contestedSteps(space, problem, solution) : [];
  if (contested.length === 0) return [];

  const found = new Map<string, { solution: Solution; corners: Corner[] }>();
  const consider = (variant: Problem, corner?: Corner): void => {
    const best = explorer.search(variant)?.best;
    const timed = best && addWaits(space, problem, best, explorer.budget);
    if (!timed?.fits || !isRunnerUp(selected, timed.solution)) return;
    const other = timed.solution;
    const entry = found.get(choicesOf(other)) ?? { solution: other, corners: [] };
    if (corner !== undefined && compareOn(other.figures, solution.figures, corner, problem.ranking) < 0)
      entry.corners.push(corner);
    if (found.size < limit) found.set(choicesOf(other), entry);
  };
  if (selected.followed !== undefined) consider(problem);
  for (const [corner, objective] of CORNERS) {
    if (mayBeBeaten(selected, corner)) consider({ ...problem, ranking: rankingFor(objective) }, corner);
  }
  for (const step of contested) {
    if (found.size >= limit || explorer.isSpent) break;
    consider(without(space, problem, (candidate) => candidate === step));
  }

  return [...found.values()]
    .sort((a, b) => compareFigures(a.solution.figures, b.solution.figures, problem.ranking))
    .map(({ solution: other, corners }) => ({
      plan: planOf(space, other, removals, { strategy: "SEARCH", each: plan.each }),
      figures: other.figures,
      corners,
    }));
}

/** Plans differ when they use different operators, not when they merely order the same ones differently. */
export function choicesOf({ steps }: Solution): string {
  return steps
    .map(({ operator }) => operator)
    .sort((a, b) => a - b)
    .join();
}

function isRunnerUp({ solution, problem, followed }: Selected, other: Solution): boolean {
  if (choicesOf(other) === choicesOf(solution)) return false;
  return followed !== undefined || compareFigures(other.figures, solution.figures, problem.ranking) >= 0;
}

/** The selected steps that supply a fact which something else provides too, slowest first. */
function contestedSteps(space: Space, problem: Problem, { steps, goalSuppliers }: Solution): Candidate[] {
  const providerCounts = new Int32Array(problem.factCount);
  for (const { provides } of problem.operators) {
    for (const fact of provides) providerCounts[fact] = (providerCounts[fact] ?? 0) + 1;
  }
  const rivalled = new Set<number>();
  const note = (facts: readonly number[], suppliers: readonly number[]): void => {
    suppliers.forEach((supplier, index) => {
      if ((providerCounts[facts[index] ?? -1] ?? 0) > 1) rivalled.add(supplier);
    });
  };
  note(problem.goal, goalSuppliers);
  for (const { operator, suppliers } of steps) note(problem.operators[operator]?.needs ?? [], suppliers);
  const contested = steps.flatMap(({ operator }, step) =>
    rivalled.has(step) ? (space.candidates[operator] ?? []) : [],
  );
  return [...new Set(contested)].sort((a, b) => b.price.latencyMs - a.price.latencyMs);
}
