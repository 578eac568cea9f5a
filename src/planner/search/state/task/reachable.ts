import type { Tick } from "./meter.js";
import { type Action, actionsByFact, flagsOf, type Task } from "./task.js";

/** The actions that could run if nothing were ever removed. No other action is in any plan. */
export function reachableActions(task: Pick<Task, "factCount" | "actions" | "given">, tick: Tick): Action[] {
  const consumers = actionsByFact(task, "needs");
  const missing = task.actions.map((action) => action.needs.length);
  const reached = flagsOf(task.given, task.factCount);
  const queue = [...new Set(task.given)];
  const fire = (index: number): void => {
    tick();
    for (const fact of (task.actions[index] as Action).provides) {
      if (!reached[fact]) queue.push(fact);
      reached[fact] = 1;
    }
  };
  missing.forEach((count, index) => {
    if (count === 0) fire(index);
  });
  for (const fact of queue) {
    for (const index of consumers[fact] as number[]) {
      if (--(missing[index] as number) === 0) fire(index);
    }
  }
  return task.actions.filter((_, index) => missing[index] === 0);
}
