import { invert, type PackedLists, pack } from "../space/packed-lists.js";
import type { Task } from "../task/task.js";

/**
 * A task without its `removes`, packed for the inner loops. It has two more facts, `always` and `goal`, and one
 * more action, the last, which provides `goal` for free. Every action needs at least one fact.
 */
export interface Relaxation {
  factCount: number;
  actionCount: number;
  always: number;
  goal: number;
  needs: PackedLists;
  needCounts: Int32Array;
  provides: PackedLists;
  consumers: PackedLists;
  providers: PackedLists;
  /** The effort of one pass over all of it. */
  passEffort: number;
}

/** Entries of a packed list that an inner loop visits for one unit of effort. */
export const ENTRIES_PER_UNIT = 128;

export function relax(task: Task): Relaxation {
  const always = task.factCount;
  const goal = always + 1;
  const factCount = goal + 1;
  const needLists = [...task.actions.map((action) => action.needs), task.goal].map((facts) =>
    facts.length > 0 ? facts : [always],
  );
  const needs = pack(needLists);
  const provides = pack([...task.actions.map((action) => action.provides), [goal]]);
  return {
    factCount,
    actionCount: needLists.length,
    always,
    goal,
    needs,
    needCounts: Int32Array.from(needLists, (facts) => facts.length),
    provides,
    consumers: invert(needs, factCount),
    providers: invert(provides, factCount),
    passEffort: Math.ceil((needs.items.length + provides.items.length + 4 * factCount) / ENTRIES_PER_UNIT),
  };
}

/** One value for each action of the relaxation, the last of which is free. */
export function weigh(task: Task, weightOf: (action: Task["actions"][number]) => number): Float64Array {
  const weights = new Float64Array(task.actions.length + 1);
  task.actions.forEach((action, index) => {
    weights[index] = weightOf(action);
  });
  return weights;
}
