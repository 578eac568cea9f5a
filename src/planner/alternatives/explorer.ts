import { isSpent, sliceOf } from "../search/budget.js";
import type { Budget, Problem, SearchOutcome } from "../search/problem.js";
import { search } from "../search/search.js";
import type { Allowance } from "../select/allowance.js";

/** The least is a few milliseconds. A larger problem gets enough to be read a few times, up to the most. */
const LEAST_EFFORT = 100_000;
const MOST_EFFORT = 1_000_000;
const EFFORT_PER_OPERATOR = 400;
const LEAST_PER_OPERATOR = 20;
/** A unit of search through states takes far longer than one of choosing steps. */
const EFFORT_WITH_REMOVALS = 25_000;

export function effortToExplore({ operators }: Problem): number {
  if (operators.some(({ removes }) => removes.length > 0)) return EFFORT_WITH_REMOVALS;
  return Math.min(MOST_EFFORT, Math.max(LEAST_EFFORT, operators.length * EFFORT_PER_OPERATOR));
}

/** Runs the searches that only inform, within a fixed effort, so that they neither vary nor delay the answer. */
export class Explorer {
  readonly budget: Budget;
  readonly #unitsPerSearch: number;

  constructor(allowance: Allowance, units: number) {
    this.budget = allowance.extra(units);
    this.#unitsPerSearch = units / 2;
  }

  get isSpent(): boolean {
    return isSpent(this.budget);
  }

  /** False once time is up, or where one search could not even reduce a problem of this size. */
  canAfford({ operators }: Problem): boolean {
    return operators.length * LEAST_PER_OPERATOR <= MOST_EFFORT && this.budget.spend(1);
  }

  /** Undefined once the effort is used up. */
  search(problem: Problem): SearchOutcome | undefined {
    // A search reads the whole problem before it starts to count.
    const size = problem.operators.reduce((sum, { needs, provides }) => sum + 1 + needs.length + provides.length, 0);
    return this.budget.spend(size) ? search(problem, sliceOf(this.budget, this.#unitsPerSearch)) : undefined;
  }
}
