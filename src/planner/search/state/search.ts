import { isSpent, sliceOf } from "../budget.js";
import type { Budget, Figures, Problem, Ranking, Search, SearchOutcome } from "../problem.js";
import { headlineOf, measureOf } from "../ranking.js";
import { atMost, below } from "../tolerance.js";
import { type Relaxation, relax, weigh } from "./bounds/relaxation.js";
import { Incumbent } from "./plan/incumbent.js";
import { CheapestSequence } from "./sequence/a-star.js";
import { searchGreedily } from "./sequence/greedy.js";
import { leadingPrices, limitWeights, rankedWeights } from "./sequence/weights.js";
import { compile, focus } from "./task/compile.js";
import { withoutMutexActions } from "./task/pairs.js";
import type { Task } from "./task/task.js";
import { branchAndBound, figuresThatMatter } from "./timeline/branch-and-bound.js";
import { FigureBounds } from "./timeline/figure-bounds.js";
import { NO_FIGURES } from "./timeline/step-figures.js";
import { Timeline } from "./timeline/timeline.js";

/*
 * Plans where operators remove facts, so that the order of steps decides what holds. The problem is compiled to a
 * STRIPS task: a state is the set of facts that hold, and an action needs, removes and provides facts. The incumbent is
 * the best plan so far, and the floor is a bound on each figure that no plan betters. ../search.ts defines the other
 * terms.
 *
 * Greedy search looks for a first plan. If the ranking starts with a sum over steps, such as cost, A* looks for the
 * cheapest sequence of actions. If that does not prove the ranking as far as the headline, branch and bound over
 * schedules tries to. Once it is proven, the same branch and bound breaks ties on the later figures.
 *
 * Invariants:
 * 1. A candidate becomes the incumbent only once it is a scheduled DAG that has passed the problem's limits and its
 *    judge, and ranks strictly better. So when the budget runs out, the incumbent is ready to return.
 * 2. The floor and `lowerBound` only tighten. They come from relaxations, easier problems that keep every real plan:
 *    most ignore `removes`, and A* ignores time and pools. So they never overestimate.
 * 3. For the same reason, the cheapest sequence need not be a valid plan. A* makes the incumbent `optimal` only if the
 *    incumbent meets its bound.
 * 4. "No plan" is reported only on proof: the goal needs two facts that never hold together, a relaxation has no plan
 *    within the limits, or a search has run out of states. Running out of budget or memory proves nothing.
 * 5. A judge only rejects a plan or adds a penalty, so a bound found without it holds with it. Branch and bound runs
 *    without it first, and with it only if that leaves something open.
 * 6. Breaking ties gets a fixed effort. So does branch and bound on a task of over `WORKFLOW_ACTIONS` actions that
 *    already has a plan. The outcome may therefore be unproven with budget to spare.
 */

/** Up to this many actions, a proof of latency is worth the whole budget. */
const WORKFLOW_ACTIONS = 64;

/** The effort that each stage may take, where it does not get all that is left. */
const SHARES = {
  mutexes: 50_000,
  betterPlan: 40_000,
  firstTryAtCost: 300_000,
  thriftyPlan: 150_000,
  largeProof: 300_000,
  workflowTies: 300_000,
  largeTies: 40_000,
};

const NOT_STARTED: SearchOutcome = { complete: false, optimal: false, lowerBound: 0 };
const IMPOSSIBLE: SearchOutcome = { complete: true, optimal: true, lowerBound: Infinity };

export const searchStates: Search = (problem, budget) => {
  const compiled = compile(problem, budget);
  if (!compiled) return NOT_STARTED;
  const task = withoutMutexActions(compiled, sliceOf(budget, SHARES.mutexes));
  if (!task) return IMPOSSIBLE;
  return budget.spend(task.actions.length) ? new StateSearch(problem, task, budget).run() : NOT_STARTED;
};

class StateSearch {
  private readonly task: Task;
  private readonly relaxation: Relaxation;
  private readonly incumbent: Incumbent;
  /** No plan is better on any of these figures. */
  private floor: Figures = NO_FIGURES;
  /** Bounds the headline figure of the best plan there is. */
  private lowerBound = 0;
  private optimal = false;

  constructor(
    private readonly problem: Problem,
    private readonly whole: Task,
    private readonly budget: Budget,
  ) {
    this.task = focus(problem, whole);
    this.relaxation = relax(this.task);
    this.incumbent = new Incumbent(problem, whole, budget);
  }

  run(): SearchOutcome {
    if (!this.boundFigures() || !this.findPlan() || !this.proveLeadingSum()) return IMPOSSIBLE;
    if (!this.optimal) this.proveHeadline();
    const { incumbent, optimal } = this;
    if (!incumbent.best) return optimal ? IMPOSSIBLE : { complete: false, optimal, lowerBound: this.lowerBound };
    const tieShare = this.isWorkflow() ? SHARES.workflowTies : SHARES.largeTies;
    const complete = optimal && this.explore(this.problem.ranking, sliceOf(this.budget, tieShare)).length === 0;
    const { best } = incumbent;
    const achieved = this.headline(best.figures);
    return { best, complete, optimal, lowerBound: optimal ? achieved : Math.min(achieved, this.lowerBound) };
  }

  /** Like the other stages that return a boolean, false if it proves that there is no plan. */
  private boundFigures(): boolean {
    const { problem, task, budget } = this;
    if (!budget.spend(2 * task.actions.length)) return true;
    const bounds = new FigureBounds(problem, task, this.relaxation, figuresThatMatter(problem, problem.ranking));
    const floor = bounds.of(new Timeline(problem, task).first());
    budget.spend(bounds.takeEffort());
    if (!floor) return false;
    this.floor = floor;
    this.lowerBound = this.headline(floor);
    return true;
  }

  private findPlan(): boolean {
    const { problem, task, incumbent } = this;
    if (!this.tryGreedily(() => weigh(task, () => 1), 0, Infinity)) return false;
    if (incumbent.yieldsTo(this.floor)) this.tryGreedily(() => rankedWeights(problem, task), 0.4, SHARES.betterPlan);
    for (const weights of incumbent.best ? [] : limitWeights(problem, task)) {
      this.tryGreedily(weights, 0.6, SHARES.thriftyPlan);
    }
    return true;
  }

  private tryGreedily(weights: () => Float64Array, thrift: number, effort: number): boolean {
    if (!this.budget.spend(this.task.actions.length)) return true;
    const guidance = { weights: weights(), thrift };
    const found = searchGreedily(this.task, this.relaxation, guidance, sliceOf(this.budget, effort));
    if (Array.isArray(found)) this.incumbent.offerSequence(found);
    return found !== "impossible";
  }

  private tryThriftily(): void {
    this.tryGreedily(() => rankedWeights(this.problem, this.task), 0.7, SHARES.thriftyPlan);
  }

  /** Runs A* if the ranking starts with a sum, or else if it is the way to a plan within `maxCost`. */
  private proveLeadingSum(): boolean {
    const { problem, task, incumbent, budget } = this;
    if (isSpent(budget)) return true;
    const leading = leadingPrices(problem, task);
    if (!leading && (incumbent.best || problem.maxCost === Infinity)) return true;
    const pricesAreCosts = !leading || problem.ranking.order[0] === "cost";
    const limit = (): number => {
      if (leading && incumbent.best) return below(this.headline(incumbent.best.figures));
      return pricesAreCosts ? atMost(problem.maxCost) + CheapestSequence.RESOLUTION : Infinity;
    };
    const search = new CheapestSequence(task, this.relaxation, leading ?? weigh(task, ({ source }) => source.cost));
    let found = search.run(limit(), sliceOf(budget, SHARES.firstTryAtCost));
    if (found === "stopped") {
      this.tryThriftily();
      found = search.run(limit(), budget);
    }
    if (Array.isArray(found)) incumbent.offerSequence(found);
    if (found === "none" && !incumbent.best) return false;
    const least =
      found === "none" && leading && incumbent.best ? this.headline(incumbent.best.figures) : search.lowerBound;
    if (pricesAreCosts) this.floor = { ...this.floor, cost: Math.max(this.floor.cost, least) };
    if (!leading) return true;
    this.lowerBound = Math.max(this.lowerBound, least);
    this.optimal = incumbent.best !== undefined && least >= below(this.headline(incumbent.best.figures));
    return true;
  }

  private proveHeadline(): void {
    const { ranking } = this.problem;
    const head = { ...ranking, order: ranking.order.slice(0, ranking.order.indexOf(headlineOf(ranking)) + 1) };
    const patient = this.isWorkflow() || !this.incumbent.best;
    if (!patient && this.incumbent.yieldsTo(this.floor, head)) this.tryThriftily();
    const open = this.explore(head, patient ? this.budget : sliceOf(this.budget, SHARES.largeProof));
    this.optimal = open.length === 0;
    const least = open.reduce((bound, figures) => Math.min(bound, this.headline(figures)), Infinity);
    this.lowerBound = Math.max(this.lowerBound, least);
  }

  /** A judge rules out most pruning, but only ever makes a plan worse. So it comes in only if it objects. */
  private explore(ranking: Ranking, budget: Budget): Figures[] {
    const { problem, task, floor, incumbent } = this;
    const open = branchAndBound({ problem: { ...problem, judge: undefined }, task, ranking, floor, incumbent }, budget);
    if (!problem.judge || open.length === 0 || isSpent(budget)) return open;
    return branchAndBound({ problem, task: this.whole, ranking, floor, incumbent }, budget);
  }

  private isWorkflow(): boolean {
    return this.task.actions.length <= WORKFLOW_ACTIONS;
  }

  private headline(figures: Figures): number {
    return measureOf(figures, headlineOf(this.problem.ranking), this.problem.ranking);
  }
}
