import type { PlanningRequest } from "../../model/planning.js";
import { createBudget, sliceOf } from "../search/budget.js";
import type { Budget } from "../search/problem.js";

/** The rest of the time is for building and explaining what the search found. */
const SEARCH_SHARE = 0.94;

/** One call's planning budget. */
export interface Allowance {
  /** For all that decides the selected plan. Its effort is what a replay is given. */
  selection: Budget;
  /** For alternatives and reasons, which never change the selected plan. */
  extra(units: number): Budget;
  hasTime(): boolean;
}

export function allowanceFor(
  { effort }: PlanningRequest,
  clock: () => number,
  startedAt: number,
  ms: number,
): Allowance {
  if (effort !== undefined) {
    return {
      selection: createBudget({ effort }),
      extra: (units) => createBudget({ effort: units }),
      hasTime: () => true,
    };
  }
  const msLeft = (): number => startedAt + ms * SEARCH_SHARE - clock();
  return {
    selection: createBudget({ clock, ms: msLeft() }),
    extra: (units) => sliceOf(createBudget({ clock, ms: msLeft() }), units),
    hasTime: () => msLeft() > 0,
  };
}
