import { admit, operatorAt } from "./figures.js";
import type { Budget, Problem, SearchOutcome } from "./problem.js";
import { compareFigures } from "./ranking.js";
import type { Relevance } from "./reduce/relevant.js";
import { Incumbent } from "./select/incumbent.js";
import { selectSteps } from "./select/select.js";

/**
 * Finds the best plan that holds the operators which the judge asks for, and offers it to `judged`. Returns an outcome
 * only if that settles the problem: there is no such plan, or the judge has no other objection.
 */
export function searchWithRequired(
  problem: Problem,
  relevance: Relevance,
  judged: Incumbent,
  budget: Budget,
): SearchOutcome | undefined {
  if (!problem.required?.length) return undefined;
  const forced = forcing(problem, relevance, problem.required);
  const outcome = selectSteps(forced, relevance, new Incumbent(forced), budget);
  if (!outcome.best) return outcome.complete ? outcome : undefined;
  const best = { ...outcome.best, goalSuppliers: outcome.best.goalSuppliers.slice(0, problem.goal.length) };
  judged.offer(best);
  const admitted = admit(problem, best);
  const isUnopposed = admitted && compareFigures(admitted.figures, best.figures, problem.ranking) === 0;
  return isUnopposed ? { ...outcome, best: admitted } : undefined;
}

/** Without the judge. Each group, or a write that it verifies, provides a new fact that the goal needs. */
function forcing(problem: Problem, relevance: Relevance, groups: readonly (readonly number[])[]): Problem {
  const tokenOf = (place: number): number => problem.factCount + place;
  const operators = [...problem.operators];
  for (const index of relevance.operators) {
    const operator = operatorAt(problem, index);
    const tokens = groups.flatMap((group, place) =>
      group.includes(index) || group.includes(operator.verifier ?? -1) ? tokenOf(place) : [],
    );
    if (tokens.length > 0) operators[index] = { ...operator, provides: [...operator.provides, ...tokens] };
  }
  const goal = [...problem.goal, ...groups.map((_, place) => tokenOf(place))];
  return { ...problem, operators, goal, factCount: tokenOf(groups.length), judge: undefined };
}
