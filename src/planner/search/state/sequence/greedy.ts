import type { Budget } from "../../problem.js";
import type { Relaxation } from "../bounds/relaxation.js";
import { RelaxedPlan } from "../bounds/relaxed-plan.js";
import { NumberHeap } from "../space/number-heap.js";
import { StateSpace } from "../space/state-space.js";
import { runThrough } from "../task/run-through.js";
import type { Action, Task } from "../task/task.js";

/*
 * Greedy best-first search for some sequence of actions that reaches the goal, as in the LAMA planner. A state (a set
 * of facts) is estimated by the weight of a relaxed plan: one that reaches the goal if nothing is ever removed.
 * Successors are queued under their parent's estimate (deferred evaluation), and those reached by an action of the
 * relaxed plan also enter a preferred queue, which gets extra turns whenever the estimate reaches a new low.
 *
 * Invariants:
 * 1. The estimate may be too high, so the sequence need not be the lightest. Time, pools and limits play no part.
 * 2. Each state is expanded at most once. One is discarded only if it has no relaxed plan, and so no real one.
 * 3. Every preferred state is in the main queue too. So "impossible", returned when that is empty, is a proof.
 * 4. "stopped" proves nothing: the budget has ended, or the store of states is full.
 */

export interface Guidance {
  /** What each action weighs. All are above zero. */
  weights: Float64Array;
  /** How much the weight already spent counts: 0 for pure greed, up to 1 for lighter plans found more slowly. */
  thrift: number;
}

/** Turns that the queue of promising steps gains each time the search gets nearer to the goal. */
const BOOST = 1000;

export function searchGreedily(
  task: Task,
  relaxation: Relaxation,
  { weights, thrift }: Guidance,
  budget: Budget,
): Action[] | "impossible" | "stopped" {
  const space = new StateSpace(task);
  const relaxedPlan = new RelaxedPlan(relaxation, weights);
  const all = new NumberHeap();
  const preferred = new NumberHeap();
  const expanded = new Set<number>();
  let nearest = Infinity;
  let credit = 0;
  all.push(0, 0, 0);
  while (all.size > 0) {
    const takePreferred = preferred.size > 0 && credit >= 0;
    credit = takePreferred ? credit - 1 : Math.max(credit, 0);
    const state = (takePreferred ? preferred : all).pop();
    if (expanded.has(state)) continue;
    expanded.add(state);
    if (space.holdsAll(state, task.goal)) return space.sequenceTo(state);
    if (space.full || !budget.spend(2 + 4 * relaxation.passEffort)) return "stopped";
    const facts = space.factsOf(state);
    const estimate = relaxedPlan.estimate(facts);
    if (estimate === Infinity) continue;
    if (estimate < nearest) {
      // A relaxed plan often works as it stands, which spares an evaluation for each of its steps.
      const rest = relaxedPlan.inOrder().map((index) => task.actions[index] as Action);
      const finish = runThrough(task, facts, rest);
      if (finish) return space.sequenceTo(state).concat(finish);
      nearest = estimate;
      credit += BOOST;
    }
    for (const index of space.applicable(state)) {
      if (space.full || !budget.spend(space.successorEffort)) return "stopped";
      const next = space.successor(state, task.actions[index] as Action);
      const cost = (space.costs[state] as number) + (weights[index] as number);
      if (cost >= (space.costs[next] as number) || expanded.has(next)) continue;
      space.link(next, state, index, cost);
      const key = estimate + thrift * cost;
      all.push(next, key, next);
      if (relaxedPlan.actions.has(index)) preferred.push(next, key, next);
    }
  }
  return "impossible";
}
