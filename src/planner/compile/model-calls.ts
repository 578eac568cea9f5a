import type { Problem } from "../search/problem.js";
import type { Situation } from "../situation.js";

/** What `maxLLMCalls` leaves for the rest of the run. */
export function modelCallsAllowed({ catalog, modelCallsSpent = 0 }: Situation): number {
  return Math.max(0, catalog.limits.maxLLMCalls - modelCallsSpent);
}

/** The same problem with model calls as one more budget pool, which search prunes by. */
export function withinModelCalls(problem: Problem, capacity: number): Problem {
  const pool = problem.pools.length;
  const operators = problem.operators.map((operator) =>
    operator.modelCalls === 0
      ? operator
      : { ...operator, uses: [...operator.uses, { pool, units: operator.modelCalls }] },
  );
  return { ...problem, operators, pools: [...problem.pools, { capacity, budget: true }] };
}
