import { sliceOf } from "../../budget.js";
import { admit } from "../../figures.js";
import type { Budget, Figures, Problem, Ranking, Solution } from "../../problem.js";
import { compareFigures } from "../../ranking.js";
import { scheduleSteps } from "../../schedule/index.js";
import { metered } from "../task/meter.js";
import type { Action, Task } from "../task/task.js";
import { dropSteps } from "./drop-steps.js";
import { loosen } from "./loosen.js";
import { type TimedStep, timeSequence } from "./timed-step.js";

/** What the scheduler may take for one candidate plan. */
const SCHEDULING_EFFORT = 2_000_000;
/** Enough to try every step of a plan of a thousand, twice. */
const DROPPING_EFFORT = 150_000;
/** A plan up to this long is finished even if the budget ends meanwhile. */
const STEPS_ALWAYS_FINISHED = 200;
const LOOSENING_EFFORT_PER_STEP = 10;

/** The best plan so far. Each is scheduled as it arrives, so nothing is left to do when the budget ends. */
export class Incumbent {
  best: Solution | undefined = undefined;

  constructor(
    private readonly problem: Problem,
    private readonly task: Task,
    private readonly budget: Budget,
  ) {}

  /** Whether a plan with these figures would be better. */
  yieldsTo(figures: Figures, ranking: Ranking = this.problem.ranking): boolean {
    return !this.best || compareFigures(figures, this.best.figures, ranking) < 0;
  }

  offerSequence(sequence: readonly Action[]): void {
    const shortest = dropSteps(this.task, sequence, sliceOf(this.budget, DROPPING_EFFORT));
    this.keepSequence(shortest);
    if (shortest !== sequence && this.budget.spend(1) && this.keepSequence(sequence)) this.trim(sequence);
  }

  /** Returns the latency that the steps' DAG was scheduled to, or `Infinity`. */
  offerSchedule(steps: readonly TimedStep[]): number {
    const solution = this.schedule(steps);
    if (this.keep(solution)) this.trim(steps.map((step) => step.action));
    return solution?.figures.latency ?? Infinity;
  }

  /** Drops the best plan's steps for as long as that improves its rank. */
  private trim(sequence: readonly Action[]): void {
    dropSteps(this.task, sequence, sliceOf(this.budget, DROPPING_EFFORT), (shorter) => this.keepSequence(shorter));
  }

  private keepSequence(sequence: readonly Action[]): boolean {
    return this.keep(this.schedule(timeSequence(this.task, sequence)));
  }

  private schedule(sequence: readonly TimedStep[]): Solution | undefined {
    const { problem, task, budget } = this;
    const isShort = sequence.length <= STEPS_ALWAYS_FINISHED;
    budget.spend(LOOSENING_EFFORT_PER_STEP * sequence.length);
    const loose = isShort
      ? loosen(problem, task, sequence, () => {})
      : metered(budget, (tick) => loosen(problem, task, sequence, tick));
    return loose && scheduleSteps(problem, loose.steps, loose.goalSuppliers, sliceOf(budget, SCHEDULING_EFFORT));
  }

  private keep(solution: Solution | undefined): boolean {
    const admitted = solution && admit(this.problem, solution);
    if (!admitted || !this.yieldsTo(admitted.figures)) return false;
    this.best = admitted;
    return true;
  }
}
