import type { Budget } from "../../problem.js";

/** Counts one unit of effort, and abandons the work if the budget has ended. */
export type Tick = () => void;

const UNITS_PER_CHARGE = 256;

class BudgetEnded extends Error {}

/** Runs linear work that has no use half done. Undefined if the budget ends first. */
export function metered<Result>(budget: Budget, work: (tick: Tick) => Result): Result | undefined {
  let units = 0;
  try {
    return work(() => {
      if (++units % UNITS_PER_CHARGE === 0 && !budget.spend(UNITS_PER_CHARGE)) throw new BudgetEnded();
    });
  } catch (error) {
    if (error instanceof BudgetEnded) return undefined;
    throw error;
  }
}
