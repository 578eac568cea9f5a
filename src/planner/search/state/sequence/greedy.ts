import type { Budget } from "../../problem.js";
import type { Relaxation } from "../bounds/relaxation.js";
import { RelaxedPlan } from "../bounds/relaxed-plan.js";
import { NumberHeap } from "../space/number-heap.js";
import { StateSpace } from "../space/state-space.js";
import { runThrough } from "../task/run-through.js";
import type { Action, Task } from "../task/task.js";

export interface Guidance {
  /** What each action weighs. All are above zero. */
  weights: Float64Array;
  /** How much the weight already spent counts: 0 for pure greed, up to 1 for lighter plans found more slowly. */
  thrift: number;
}

/** Turns that the queue of promising steps gains each time the search gets nearer to the goal. */
const BOOST = 1000;

/**
 * Best-first search with deferred evaluation and preferred actions, as in LAMA. It finds some sequence fast.
 * It skips only states that cannot reach the goal, so "impossible" is a proof.
 */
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
