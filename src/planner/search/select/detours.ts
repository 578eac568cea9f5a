import { Heap } from "../heap.js";
import type { Budget } from "../problem.js";
import type { Action, Fact, Task } from "../reduce/task.js";
import { setPrices } from "./prices.js";
import type { Selection } from "./selection.js";

/**
 * Excludes each action for which reaching it, and then going on from it to the goal, takes more residual weight than
 * `room`. False if one of them is in, or if the budget ends.
 */
export function excludeDetours(
  task: Task,
  selection: Selection,
  actions: readonly Action[],
  room: number,
  budget: Budget,
): boolean {
  if (!setPrices(task, actions, "dearest", budget)) return false;
  const mark = task.newMark();
  const nearestFirst = new Heap<{ index: number; fact: Fact; onward: number }>();
  const keep = (action: Action, onward: number): void => {
    if (action.mark === mark || action.pass !== task.pass || action.price + onward > room) return;
    action.mark = mark;
    for (const fact of action.needs) {
      const entry = { index: fact.index, fact, onward: onward + action.residual };
      if (fact.mark !== mark) nearestFirst.push(entry, entry.onward);
    }
  };
  for (const action of actions) if (action === task.goal || action.exempt || action.verifies) keep(action, 0);
  for (let entry = nearestFirst.pop(); entry; entry = nearestFirst.pop()) {
    const { fact, onward } = entry;
    if (fact.mark === mark) continue;
    fact.mark = mark;
    if (!budget.spend(8 + 4 * fact.providers.length)) return false;
    for (const provider of fact.providers) keep(provider, onward);
  }
  return actions.every((action) => action.mark === mark || selection.exclude(action));
}
