import type { Budget } from "../problem.js";
import type { Action, Fact, Task } from "../reduce/task.js";
import type { Landmark } from "./deadlines.js";
import { setPrices } from "./prices.js";
import type { Weights } from "./weights.js";

/** Actions priced over all the rounds of one LM-cut, which keeps it linear on large tasks. */
const MOST_PRICINGS = 40_000;

/**
 * A lower bound on the total weight of any plan still in question. Each landmark claims the least weight left among
 * its candidates, so no weight counts twice. A plan with an action weighs at least the bound plus its `residual`.
 */
export function landmarkBound(actions: readonly Action[], landmarks: readonly Landmark[], weights: Weights): number {
  let bound = 0;
  for (const action of actions) {
    const weight = weights[action.index] as number;
    action.residual = action.status === "in" ? 0 : weight;
    if (action.status === "in") bound += weight;
  }
  for (const { candidates } of landmarks) bound += claim(candidates);
  return bound;
}

function claim(candidates: readonly Action[]): number {
  let least = Infinity;
  for (const action of candidates) if (action.residual < least) least = action.residual;
  if (least > 0) for (const action of candidates) action.residual -= least;
  return least;
}

/**
 * What LM-cut (Helmert and Domshlak) adds to `landmarkBound`, on the residuals that it left. It stops once past
 * `room`. `Infinity` if the budget ends.
 */
export function cutBound(task: Task, actions: readonly Action[], room: number, budget: Budget): number {
  const targets: Fact[] = [];
  for (const action of actions) {
    for (const fact of action.provides) if (fact.due !== undefined) targets.push(fact);
  }
  let bound = 0;
  for (let priced = 0; priced < MOST_PRICINGS; priced += actions.length) {
    if (!setPrices(task, actions, "dearest", budget)) return Infinity;
    let dearest = targets[0];
    for (const fact of targets) if (fact.price > (dearest as Fact).price) dearest = fact;
    if (!dearest || dearest.price === 0) break;
    if (bound + dearest.price > room) return bound + dearest.price;
    bound += claim(cutBefore(task, dearest));
  }
  return bound;
}

/** The actions that lead into the zone from which `target` is free. Every plan holds one. */
function cutBefore(task: Task, target: Fact): Action[] {
  const mark = task.newMark();
  const zone = [target];
  const entering: Action[] = [];
  target.mark = mark;
  for (const fact of zone) {
    for (const action of fact.providers) {
      if (action.pass !== task.pass || action.price === Infinity || action.mark === mark) continue;
      action.mark = mark;
      if (action.residual > 0) entering.push(action);
      else if (action.dearest && action.dearest.mark !== mark) {
        action.dearest.mark = mark;
        zone.push(action.dearest);
      }
    }
  }
  return entering.filter((action) => action.dearest?.mark !== mark);
}
