import { isSpent, sliceOf } from "../budget.js";
import type { Budget, Problem, Search, SearchOutcome, Solution } from "../problem.js";
import { compareFigures, headlineOf, measureOf } from "../ranking.js";
import { withoutOperators } from "../without.js";
import { doubleWritesIn, withoutPermits, withPermits } from "./double-writes.js";
import { alwaysNeedless, sortWrites } from "./needless-writes.js";

/*
 * Finds the best plan that keeps two rules on writes: no fact is written twice without a removal between, and no write
 * is needless (allowed reads and the plan's other writes reach the goal without it).
 *
 * Most best plans keep both anyway, so the inner search goes first, and only what its plan does wrong is ruled out
 * before it goes again. A fact that is written twice gets a permit: an extra fact that a write uses up and a removal
 * gives back. Needless writes split the problem into parts, each of which leaves some operators out.
 *
 * Invariants:
 * 1. A plan that is found to break a rule is never returned, even if the budget ends with no other.
 * 2. A permit loses no valid plan, since a valid plan has a removal between any two writes of the fact.
 * 3. A split discards only the plans that hold a needless write together with all the writes that made it needless.
 * 4. `complete` and `optimal` hold only if no part is left and each part that was not split is proven that far. Once
 *    there is a valid plan the other parts share a fixed effort, so the result may be unproven with budget to spare.
 * 5. `reserve` is drawn on at most once, and only if the budget has ended on a plan that breaks a rule, with none
 *    valid.
 */

/** Once there is a plan, the effort for better ones that use other writes. A unit of search through states is slow. */
const RIVAL_EFFORT = { choosing: 5_000_000, states: 100_000 };

/** Runs `search` until its plan writes no fact twice and has no needless write. */
export function searchHarmless(search: Search, problem: Problem, budget: Budget, reserve?: Budget): SearchOutcome {
  return new HarmlessSearch(search, problem, budget, reserve).run();
}

/** Without either rule, to see whether they are why there is no plan. */
export function allowingHarm(problem: Problem): Problem {
  const operators = problem.operators.map((operator) => ({ ...operator, writes: undefined }));
  return { ...problem, operators, written: undefined, reads: undefined };
}

class HarmlessSearch {
  private best: Solution | undefined = undefined;
  private readonly permitted = new Set<number>();
  /** The parts still to search, each as the operators that it leaves out. The last goes first. */
  private readonly open: number[][] = [[]];
  private readonly seen = new Set<string>();
  /** How each part ended that was not split. */
  private readonly outcomes: SearchOutcome[] = [];
  private bannable: ReadonlySet<number> | undefined = undefined;
  private readonly banned = new Set<number>();

  constructor(
    private readonly search: Search,
    private readonly problem: Problem,
    private budget: Budget,
    private reserve: Budget | undefined,
  ) {}

  run(): SearchOutcome {
    do this.explore(this.open.pop() as number[]);
    while (this.open.length > 0 && !isSpent(this.budget));
    const { best, outcomes, open, problem } = this;
    const [only] = outcomes;
    if (only !== undefined && outcomes.length === 1 && open.length === 0) return only;
    const complete = open.length === 0 && outcomes.every((outcome) => outcome.complete);
    if (best === undefined) return { complete, optimal: false, lowerBound: 0 };
    const optimal = open.length === 0 && outcomes.every((outcome) => outcome.complete || outcome.optimal);
    const lowerBound = optimal ? measureOf(best.figures, headlineOf(problem.ranking), problem.ranking) : 0;
    return { best, complete, optimal, lowerBound };
  }

  private explore(out: number[]): void {
    const { problem, permitted } = this;
    const part = withoutOperators(problem, new Set([...out, ...this.banned]));
    const outcome = this.search(permitted.size === 0 ? part : withPermits(part, [...permitted]), this.budget);
    const plan = outcome.best && permitted.size > 0 ? withoutPermits(problem, outcome.best) : outcome.best;
    if (plan === undefined || (this.best && compareFigures(plan.figures, this.best.figures, problem.ranking) >= 0)) {
      this.outcomes.push(outcome);
      return;
    }
    const doubled = doubleWritesIn(problem, plan).filter(({ fact }) => !permitted.has(fact));
    const { needless, needed } = sortWrites(problem, plan);
    if (doubled.length === 0 && needless.length === 0) {
      this.outcomes.push({ ...outcome, best: plan });
      this.keep(plan);
      return;
    }
    // Permits call for the slower search through states, and the second write may go with the needless ones.
    if (needless.length === 0) for (const { fact } of doubled) permitted.add(fact);
    if (needless.length === 0 || this.banAtOnce(needless)) this.open.push(out);
    else for (const more of [...needed.map((write) => [write]), needless]) this.split([...out, ...more]);
    if (this.best === undefined && this.reserve !== undefined && isSpent(this.budget)) {
      [this.budget, this.reserve] = [this.reserve, undefined];
    }
  }

  private keep(plan: Solution): void {
    if (this.best === undefined && this.open.length > 0) {
      const changesState = this.permitted.size > 0 || this.problem.operators.some(({ removes }) => removes.length > 0);
      this.budget = sliceOf(this.budget, changesState ? RIVAL_EFFORT.states : RIVAL_EFFORT.choosing);
    }
    this.best = plan;
  }

  /** Leaves out for good the writes that no plan needs. Returns whether one of these is among them. */
  private banAtOnce(needless: readonly number[]): boolean {
    this.bannable ??= new Set(alwaysNeedless(this.problem));
    const found = needless.filter((write) => this.bannable?.has(write));
    // A hard constraint may ask for a write, so under one each goes only when a plan has shown that it does not.
    for (const write of this.problem.judge === undefined ? this.bannable : found) this.banned.add(write);
    return found.length > 0;
  }

  private split(out: number[]): void {
    const { size } = this.seen;
    if (this.seen.add(out.toSorted((a, b) => a - b).join()).size > size) this.open.push(out);
  }
}
