import { type Action, flagsOf, type Task } from "./task.js";

/** Runs actions in order from `facts`, passing over any that cannot run. Returns those that ran, if they reach the goal. */
export function runThrough(task: Task, facts: readonly number[], actions: readonly Action[]): Action[] | undefined {
  const holds = flagsOf(facts, task.factCount);
  const isHeld = (fact: number): boolean => holds[fact] === 1;
  const ran = actions.filter(({ needs, removes, provides }) => {
    if (!needs.every(isHeld)) return false;
    for (const fact of removes) holds[fact] = 0;
    for (const fact of provides) holds[fact] = 1;
    return true;
  });
  return task.goal.every(isHeld) ? ran : undefined;
}
