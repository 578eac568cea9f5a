import type { Budget } from "../../problem.js";
import { ENTRIES_PER_UNIT } from "../bounds/relaxation.js";
import { runThrough } from "../task/run-through.js";
import type { Action, Task } from "../task/task.js";

/**
 * Action elimination: drops one step with all that then cannot run, and keeps the rest if it still reaches the
 * goal and `accept` agrees. Repeats until no step can go or the budget ends.
 */
export function dropSteps(
  task: Task,
  sequence: readonly Action[],
  budget: Budget,
  accept: (shorter: readonly Action[]) => boolean = () => true,
): readonly Action[] {
  let kept = sequence;
  for (let before = Infinity; kept.length < before; ) {
    before = kept.length;
    for (let index = kept.length - 1; index >= 0; index--) {
      if (!budget.spend(1 + Math.floor((8 * kept.length) / ENTRIES_PER_UNIT))) return kept;
      const shorter = index < kept.length ? runThrough(task, task.given, kept.toSpliced(index, 1)) : undefined;
      if (shorter && accept(shorter)) kept = shorter;
    }
  }
  return kept;
}
