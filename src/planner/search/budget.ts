import type { Budget } from "./problem.js";

/** The clock is read after this many units or this many calls, whichever comes first. */
const UNITS_BETWEEN_READINGS = 512;
const CALLS_BETWEEN_READINGS = 16;

/**
 * Refused work is not counted. A search given `{ effort }` from a timed budget therefore stops at the very call
 * where the clock stopped it, and runs to its end if the timed one did.
 */
export function createBudget(limit: { clock: () => number; ms: number } | { effort: number }): Budget {
  return "effort" in limit ? new EffortBudget(limit.effort) : new TimedBudget(limit.clock, limit.ms);
}

/** A part of a budget: it ends after `units`, or with the whole. */
export function sliceOf(whole: Budget, units: number): Budget {
  return new EffortBudget(units, whole);
}

/** For a bounded piece of work that is owed whatever the clock says. It counts nothing. */
export const UNLIMITED: Budget = { spend: () => true, effort: 0 };

export function isSpent(budget: Budget): boolean {
  return !budget.spend(0);
}

class EffortBudget implements Budget {
  effort = 0;
  private stopped = false;

  constructor(
    private readonly limit: number,
    private readonly whole?: Budget,
  ) {}

  spend(units: number): boolean {
    this.stopped ||= this.effort + units > this.limit || this.whole?.spend(units) === false;
    if (!this.stopped) this.effort += units;
    return !this.stopped;
  }
}

class TimedBudget implements Budget {
  effort = 0;
  private stopped = false;
  private readonly end: number;
  private nextReading = 0;
  private calls = 0;

  constructor(
    private readonly clock: () => number,
    ms: number,
  ) {
    this.end = clock() + ms;
  }

  spend(units: number): boolean {
    if (this.stopped || units === 0) return !this.stopped;
    if (this.effort + units >= this.nextReading || ++this.calls >= CALLS_BETWEEN_READINGS) {
      this.nextReading = this.effort + units + UNITS_BETWEEN_READINGS;
      this.calls = 0;
      this.stopped = this.clock() >= this.end;
    }
    if (!this.stopped) this.effort += units;
    return !this.stopped;
  }
}
