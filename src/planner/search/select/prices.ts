import { Heap } from "../heap.js";
import type { Budget } from "../problem.js";
import { type Action, effortOf, type Task } from "../reduce/task.js";

/**
 * How an action's `residual` joins the prices of its needs: added to the dearest (h-max, a lower bound), added to
 * their sum (h-add, a good guess), or the highest of all (exact for a figure that the worst step sets).
 */
export type Pricing = "dearest" | "sum" | "worst";

/** Sets `price` and `cheapest` on facts, and `price` and `dearest` on actions. False if the budget ends. */
export function setPrices(task: Task, actions: readonly Action[], pricing: Pricing, budget: Budget): boolean {
  const pass = ++task.pass;
  const queue = new Heap<Action>();
  /** Those at the price being settled, which is most of them, skip the heap. */
  const level: Action[] = [];
  let settling = 0;
  const offer = (action: Action): void => {
    action.price = priceOf(action, pricing);
    if (action.price <= settling) level.push(action);
    else queue.push(action, action.price);
  };
  for (const action of actions) {
    action.pass = pass;
    action.price = Infinity;
    action.dearest = undefined;
    action.waiting = action.needs.length;
    for (const fact of action.needs) {
      fact.price = Infinity;
      fact.cheapest = undefined;
    }
    if (action.waiting === 0) offer(action);
  }
  let taken = 0;
  for (let action = level[0] ?? queue.pop(); action; action = level[taken] ?? queue.pop()) {
    if (taken < level.length) taken++;
    if (!budget.spend(effortOf(action))) return false;
    settling = action.price;
    for (const fact of action.provides) {
      if (fact.cheapest) continue;
      fact.cheapest = action;
      fact.price = settling;
      for (const next of fact.consumers) {
        if (next.pass !== pass || --next.waiting > 0) continue;
        next.dearest = fact;
        offer(next);
      }
    }
  }
  return true;
}

function priceOf(action: Action, pricing: Pricing): number {
  const dearest = action.dearest?.price ?? 0;
  if (pricing === "dearest") return dearest + action.residual;
  if (pricing === "worst") return Math.max(dearest, action.residual);
  // Shared needs are counted again at every level, which can pass the largest float.
  return Math.min(
    action.needs.reduce((sum, fact) => sum + fact.price, action.residual),
    Number.MAX_VALUE,
  );
}
