import { figuresOf } from "../../figures.js";
import type { Budget, Figures, Problem, Ranking } from "../../problem.js";
import { measuresOf } from "../../ranking.js";
import { atMost } from "../../tolerance.js";
import { relax } from "../bounds/relaxation.js";
import type { Incumbent } from "../plan/incumbent.js";
import type { Task } from "../task/task.js";
import { FigureBounds } from "./figure-bounds.js";
import { type Candidate, Frontier } from "./frontier.js";
import { isNoLater, keyOf, type Moment } from "./moment.js";
import { PairTimes } from "./pair-times.js";
import { tighter } from "./step-figures.js";
import { stepsTo, Timeline } from "./timeline.js";

/*
 * Best-first branch and bound over schedules, which chooses steps and times them together where facts can be removed. A
 * node is a moment: a schedule up to one instant, with the facts that hold and the steps still running. Its children
 * start one more step, or wait for the next to end. The moment with the best bound under the ranking is expanded first.
 * One that holds the goal with nothing running is offered to the incumbent, the best plan so far.
 *
 * Invariants:
 * 1. Bounds are admissible: no plan that continues a moment is better on any figure. Each figure is bounded alone. Sums
 *    (LM-cut), the critical path and pool load all ignore `removes`, which can only make the goal easier. Temporal h²,
 *    the earliest that two facts can hold together, may then raise latency. A child's bound is never below its
 *    parent's.
 * 2. A moment is pruned if it cannot keep the problem's limits, if its bound does not beat the incumbent, or if another
 *    dominates it: one with the same facts and running steps that is nowhere later, has spent no more, and is no worse
 *    on any figure that matters. Plans that only tie with the incumbent may be lost.
 * 3. The incumbent turns each offered schedule into a DAG and schedules that afresh. If the result is slower than the
 *    moment, the moment's bound stays open, since a better plan might hide behind it.
 * 4. The result holds the bounds of all that might still beat the incumbent. Empty, it proves that nothing does on
 *    `ranking`, or, if the incumbent has no plan, that there is none.
 * 5. When the budget runs out or the moments fill `MAX_BYTES`, the moment in hand goes back in the queue, so the result
 *    still covers everything that was not explored.
 *
 * The caller must guarantee that no plan betters `floor` on any figure, and that `ranking` is a prefix of the
 * problem's. Dominance assumes that the judge (see ../../search.ts) never prefers a plan for being slower, or for
 * repeating a step.
 */

/** One search keeps about this many bytes of moments. */
const MAX_BYTES = 200_000_000;
const BYTES_PER_MOMENT = 900;
const BYTES_PER_KEY_CHARACTER = 4;
/** The slower bound on latency is given up if, after this many tries, it has helped in too small a share of them. */
const TRIAL_SHARPENINGS = 64;
const MIN_USEFUL_SHARE = 0.05;
const EFFORT_PER_MOMENT = 8;
const SET_UP_EFFORT_PER_ACTION = 4;

export interface Brief {
  /** It may lack the `judge` that the incumbent applies. The search then ends where the judge first objects. */
  problem: Problem;
  task: Task;
  /** The problem's ranking, or its first criteria. */
  ranking: Ranking;
  /** What is already known of every plan. */
  floor: Figures;
  incumbent: Incumbent;
}

/** Improves the incumbent, and returns the bounds of whatever might still beat it: none, if it is proven. */
export function branchAndBound(brief: Brief, budget: Budget): Figures[] {
  const setUp = SET_UP_EFFORT_PER_ACTION * brief.task.actions.length;
  if (!brief.incumbent.yieldsTo(brief.floor, brief.ranking)) return [];
  if (!budget.spend(setUp)) return [brief.floor];
  const task = withoutHopelessActions(brief);
  if (!budget.spend(setUp)) return [brief.floor];
  return new BranchAndBound({ ...brief, task }, budget).run();
}

/** The figures that decide whether a plan is allowed and how it ranks. */
export function figuresThatMatter(problem: Problem, ranking: Ranking): (keyof Figures)[] {
  const names = measuresOf(ranking).flatMap((measure): (keyof Figures)[] => {
    if (measure === "weighted") return ["cost", "critical", "high", "medium", "confidence"];
    return [measure === "reliability" ? "reliabilityBand" : measure];
  });
  if (problem.maxCost < Infinity) names.push("cost");
  // A moment's times are compared step by step, which covers its latency.
  return names.filter((name) => name !== "latency");
}

/** An action that alone breaks a bound or loses to the incumbent would only weaken the bounds on the rest. */
function withoutHopelessActions({ problem, task, ranking, floor, incumbent }: Brief): Task {
  const ends = new FigureBounds(problem, task, relax(task), []).earliestEnds(new Timeline(problem, task).first());
  const actions = task.actions.filter(({ source }, index) => {
    const end = ends[index] as number;
    if (end === Infinity || end > atMost(problem.maxLatency) || source.cost > atMost(problem.maxCost)) return false;
    return incumbent.yieldsTo(tighter(floor, figuresOf([source], end)), ranking);
  });
  return { ...task, actions };
}

class BranchAndBound {
  private readonly timeline: Timeline;
  private readonly bounds: FigureBounds;
  private readonly frontier: Frontier;
  private readonly compared: readonly (keyof Figures)[];
  private readonly rivals = new Map<string, Candidate[]>();
  /** Bounds of schedules that their own DAG did not live up to. A better plan might hide behind one. */
  private readonly unsettled: Figures[] = [];
  private readonly expansionEffort: number;
  private pairTimes: PairTimes | undefined;
  private sharpenings = { tried: 0, useful: 0 };
  private bytes = 0;

  constructor(
    private readonly brief: Brief,
    private readonly budget: Budget,
  ) {
    const { problem, task, ranking } = brief;
    const relaxation = relax(task);
    this.compared = figuresThatMatter(problem, ranking);
    this.timeline = new Timeline(problem, task);
    this.bounds = new FigureBounds(problem, task, relaxation, this.compared);
    this.pairTimes = PairTimes.suits(task) ? new PairTimes(task) : undefined;
    this.frontier = new Frontier(ranking);
    this.expansionEffort = 2 + 2 * relaxation.passEffort;
  }

  run(): Figures[] {
    const { frontier, brief } = this;
    this.consider(this.timeline.first(), brief.floor);
    for (let next = frontier.pop(); next && this.isPromising(next.bound); next = frontier.pop()) {
      if (next.dominated || this.postpone(next) || this.expand(next)) continue;
      frontier.push(next);
      break;
    }
    const open = frontier.candidates.filter((candidate) => !candidate.dominated).map(({ bound }) => bound);
    return this.unsettled.concat(open).filter((bound) => this.isPromising(bound));
  }

  private isPromising(bound: Figures): boolean {
    return this.brief.incumbent.yieldsTo(bound, this.brief.ranking);
  }

  /** Tries the slower bound on latency. If that is higher, the candidate goes back in the queue or is dropped. */
  private postpone(candidate: Candidate): boolean {
    const { pairTimes, sharpenings } = this;
    if (!pairTimes || candidate.sharpened) return false;
    candidate.sharpened = true;
    const latency = pairTimes.bound(candidate.moment);
    if (!this.budget.spend(pairTimes.effort)) return false;
    if (++sharpenings.tried > TRIAL_SHARPENINGS + sharpenings.useful / MIN_USEFUL_SHARE) this.pairTimes = undefined;
    if (latency < Infinity && latency <= atMost(candidate.bound.latency)) return false;
    sharpenings.useful++;
    candidate.bound = { ...candidate.bound, latency };
    if (latency < Infinity && latency <= atMost(this.brief.problem.maxLatency)) this.frontier.push(candidate);
    return true;
  }

  /** False if the search must end with the candidate still open. */
  private expand({ moment, bound }: Candidate): boolean {
    if (!this.budget.spend(this.expansionEffort)) return false;
    if (this.timeline.isFinal(moment)) {
      const { incumbent, problem } = this.brief;
      const latency = incumbent.offerSchedule(stepsTo(moment));
      const delayed = latency > atMost(moment.figures.latency);
      if (delayed) this.unsettled.push(bound);
      // Only a whole-plan constraint can make a longer plan better.
      if (!problem.judge) return delayed || !this.isPromising(bound);
    }
    for (const next of this.timeline.next(moment)) {
      const effort = this.consider(next, bound);
      if (this.bytes > MAX_BYTES || !this.budget.spend(effort)) return false;
    }
    return true;
  }

  /** Queues a moment unless it is dominated or hopeless. Returns the effort that this took. */
  private consider(moment: Moment, inherited: Figures): number {
    const key = keyOf(moment);
    const rivals = this.rivals.get(key) ?? [];
    const effort = EFFORT_PER_MOMENT + (key.length >> 4) + (rivals.length >> 3);
    if (rivals.some((rival) => this.dominates(rival.moment, moment))) return effort;
    this.bytes += BYTES_PER_MOMENT + BYTES_PER_KEY_CHARACTER * key.length;
    const own = this.bounds.of(moment);
    const bound = own && tighter(own, inherited);
    if (bound && this.isPromising(bound)) {
      for (const rival of rivals) rival.dominated = this.dominates(moment, rival.moment);
      const candidate = { moment, bound, sharpened: false, dominated: false };
      this.rivals.set(key, [...rivals.filter((rival) => !rival.dominated), candidate]);
      this.frontier.push(candidate);
    }
    return effort + this.bounds.takeEffort();
  }

  private dominates(a: Moment, b: Moment): boolean {
    if (!isNoLater(a, b)) return false;
    return this.compared.every((name) =>
      name === "confidence" ? a.figures[name] >= b.figures[name] : a.figures[name] <= atMost(b.figures[name]),
    );
  }
}
