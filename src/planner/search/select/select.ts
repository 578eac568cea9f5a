import { isSpent, sliceOf } from "../budget.js";
import type { Budget, Problem, SearchOutcome } from "../problem.js";
import { headlineOf, type Measure, measureOf, measuresOf } from "../ranking.js";
import { buildTask } from "../reduce/build.js";
import { withoutLookalikes } from "../reduce/lookalikes.js";
import type { Relevance } from "../reduce/relevant.js";
import { simplify } from "../reduce/simplify.js";
import { effortOf, type Task } from "../reduce/task.js";
import { atMost } from "../tolerance.js";
import { arrange } from "./arrange.js";
import { earliestTimes } from "./earliest.js";
import { quickestPlan } from "./greedy.js";
import type { Incumbent } from "./incumbent.js";
import { Selection } from "./selection.js";
import { Stage, type Workspace } from "./stage.js";
import { Targets } from "./target.js";

/*
 * Chooses a provider for each needed fact, in a problem where no fact stops holding. A plan is then a set of actions
 * (possible steps), which `arrange` gives suppliers and start times. The incumbent is the best plan found so far.
 *
 * The search first shrinks the task (reduce/). If each fact has one provider, only scheduling is left. Otherwise it
 * settles the measures (the numbers that rank plans) one by one, most important first. Each gets a stage: greedy
 * guesses, then depth-first branch and bound that tries an action in the plan and then out of it. A stage's target is a
 * plan that beats the incumbent on its measure and is no worse on the earlier ones.
 *
 * Invariants:
 * 1. The incumbent only improves, and has passed the problem's limits and its judge. Of two that tie, the first stays.
 * 2. Bounds are admissible: they never overestimate. Earliest times assume that no step waits for a pool or resource.
 *    Sums such as cost are bounded by landmarks, sets of actions of which every plan holds one. Each landmark claims
 *    only weight that no other has claimed, so nothing counts twice.
 * 3. Pruning discards a plan only if it misses the target, or if a plan that is no worse remains.
 * 4. A stage proves its measure only if it ends within its effort, and no set of actions that it had to examine was
 *    left with a schedule that may not be the shortest. It undoes its decisions, so the next starts from the same task.
 * 5. Proven measures are a prefix of the ranking. A later stage may improve the plan out of turn, but that proves
 *    nothing. `optimal` means that the prefix includes the headline (see ../search.ts), and `complete` that it is all.
 * 6. When the budget runs out, the outcome is the incumbent and the prefix proven so far.
 *
 * The caller must pass the `relevance` of this problem, with `changesState` false: `removes` is ignored here. The
 * incumbent must be of the same problem, and may already hold a plan.
 */

/** A stage's first turn, in passes over the task, and the least that it gets. */
const FIRST_TURN_PASSES = 400;
const LEAST_TURN = 8_000_000;
const TURN_GROWTH = 6;
/** Reducing this many actions could take the whole budget, so a plan is put by first. */
const LARGE_TASK = 10_000;

/** How far a search has proven its best plan. */
interface Proof {
  /** The count of measures, from the first, on which no plan is better. */
  measures: number;
  lowerBound: number;
}

/** Chooses and schedules the steps of a problem in which no fact stops holding. */
export function selectSteps(
  problem: Problem,
  relevance: Relevance,
  incumbent: Incumbent,
  budget: Budget,
): SearchOutcome {
  const distinct = problem.judge ? relevance : withoutLookalikes(problem, relevance, budget);
  const task = distinct && buildTask(problem, distinct, budget);
  if (task && !isForced(task)) {
    if (task.actions.length > LARGE_TASK) tryQuickestPlan(task, incumbent, budget);
    simplify(task, budget);
  }
  let proof: Proof = { measures: 0, lowerBound: 0 };
  if (task && !isSpent(budget)) proof = (isForced(task) ? arrangeAll : runStages)(task, incumbent, budget);

  const { best } = incumbent;
  const measures = measuresOf(problem.ranking);
  const complete = proof.measures >= measures.length;
  if (!best) return { complete, optimal: false, lowerBound: complete ? 0 : proof.lowerBound };
  const headline = headlineOf(problem.ranking);
  const optimal = proof.measures > measures.indexOf(headline);
  const value = measureOf(best.figures, headline, problem.ranking);
  return { best, complete, optimal, lowerBound: optimal ? value : Math.min(value, proof.lowerBound) };
}

/** With one provider for each fact, every action is in the plan. */
function isForced(task: Task): boolean {
  return task.actions.every((action) => action.needs.every((fact) => fact.providers.length === 1));
}

function tryQuickestPlan(task: Task, incumbent: Incumbent, budget: Budget): void {
  if (!earliestTimes(task, task.actions, { certain: false, deadline: Infinity }, budget)) return;
  const deadline = atMost(task.problem.maxLatency);
  incumbent.offer(arrange(task, quickestPlan(task), deadline, sliceOf(budget, LEAST_TURN)).solution);
}

function arrangeAll(task: Task, incumbent: Incumbent, budget: Budget): Proof {
  const { ranking, maxLatency, maxCost, judge } = task.problem;
  const measures = measuresOf(ranking);
  const cost = task.actions.reduce((sum, action) => sum + action.operator.cost, 0);
  if (cost > atMost(maxCost)) return { measures: measures.length, lowerBound: 0 };
  const { solution, proven, lowerBound } = arrange(task, task.actions, atMost(maxLatency), budget);
  incumbent.offer(solution);
  if (proven || !solution) return { measures: proven ? measures.length : 0, lowerBound: 0 };
  const turnsOnLatency = (measure: Measure): boolean =>
    measure === "latency" || measure === "weighted" || (measure === "soft" && judge !== undefined);
  return {
    measures: measures.findIndex(turnsOnLatency),
    lowerBound: measureOf({ ...solution.figures, latency: lowerBound }, headlineOf(ranking), ranking),
  };
}

/**
 * Settles the measures one by one. A stage that outlasts its turn lets the later ones improve the plan, and then has a
 * longer turn, so that a hard first measure does not leave the others at their first guess.
 */
function runStages(task: Task, incumbent: Incumbent, budget: Budget): Proof {
  const { ranking } = task.problem;
  const measures = measuresOf(ranking);
  const space: Workspace = {
    task,
    incumbent,
    selection: new Selection(),
    targets: new Targets(task),
    guessed: new Set(),
  };
  const proof: Proof = { measures: 0, lowerBound: 0 };
  const size = task.actions.reduce((sum, action) => sum + effortOf(action), 0);
  let turn = Math.max(LEAST_TURN, FIRST_TURN_PASSES * size);
  for (; proof.measures < measures.length && !isSpent(budget); turn *= TURN_GROWTH) {
    space.guessed.clear();
    for (const [place, measure] of measures.entries()) {
      if (place < proof.measures) continue;
      const isNext = place === proof.measures;
      if (incumbent.best && measureOf(incumbent.best.figures, measure, ranking) === 0) {
        if (isNext) proof.measures++;
        continue;
      }
      if (!budget.spend(size) || (!isNext && !incumbent.best)) break;
      const share = isNext ? turn : turn / 8;
      const stage = new Stage(space, measure, sliceOf(budget, share), share / 4);
      const proven = stage.run();
      if (!isNext) continue;
      if (proven) proof.measures = incumbent.best ? place + 1 : measures.length;
      proof.lowerBound = Math.max(proof.lowerBound, stage.lowerBound);
    }
  }
  return proof;
}
