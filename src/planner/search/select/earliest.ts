import { Heap } from "../heap.js";
import type { Budget } from "../problem.js";
import { type Action, effortOf, type Task } from "../reduce/task.js";

/**
 * Dijkstra's algorithm on the AND/OR graph of `actions`, as if nothing were shared. Sets each `finish`, and each
 * fact's `time` and `supplier`. With `certain`, all of them are in the plan; else `after` counts only for those that
 * are in. Returns those that end by `deadline`, in order, or undefined if the budget ends.
 */
export function earliestTimes(
  task: Task,
  actions: readonly Action[],
  options: { certain: boolean; deadline: number },
  budget: Budget,
): Action[] | undefined {
  const pass = ++task.pass;
  for (const action of actions) action.pass = pass;
  const binds = (action: Action): boolean => action.pass === pass && (options.certain || action.status === "in");
  const queue = new Heap<Action>();
  const start = (action: Action, ready: number): void => {
    const finish = action.finishFrom(ready);
    if (finish > options.deadline || finish === Infinity) return;
    action.finish = finish;
    queue.push(action, finish);
  };
  for (const action of actions) {
    action.finish = Infinity;
    action.waiting = action.needs.length;
    for (const first of action.after) if (binds(first)) action.waiting++;
    for (const fact of action.needs) {
      fact.time = Infinity;
      fact.supplier = undefined;
    }
    if (action.waiting === 0) start(action, 0);
  }

  const order: Action[] = [];
  for (let action = queue.pop(); action; action = queue.pop()) {
    if (!budget.spend(2 * effortOf(action))) return undefined;
    order.push(action);
    const { finish } = action;
    for (const fact of action.provides) {
      if (fact.supplier) continue;
      fact.supplier = action;
      fact.time = finish;
      for (const next of fact.consumers) if (next.pass === pass && --next.waiting === 0) start(next, finish);
    }
    if (!binds(action)) continue;
    for (const next of action.before) if (next.pass === pass && --next.waiting === 0) start(next, finish);
  }
  return order;
}
