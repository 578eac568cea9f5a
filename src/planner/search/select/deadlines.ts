import { Heap } from "../heap.js";
import type { Budget } from "../problem.js";
import { type Action, effortOf, type Fact, type Task } from "../reduce/task.js";
import type { Selection } from "./selection.js";

/** A fact that every plan still in question needs, and the actions that could supply it in time. */
export interface Landmark {
  readonly fact: Fact;
  readonly candidates: readonly Action[];
  /** What all the candidates need. */
  readonly shared: readonly Fact[];
}

/** Whether a plan holds at most one of these. */
export function isOneStep(group: readonly Action[]): boolean {
  return group.length === 1 || group.every(({ twins }) => twins.length > 0 && twins === group[0]?.twins);
}

/**
 * Walks back from the goal over `order`, the result of `earliestTimes`. Sets `due` on the facts that no plan can do
 * without, includes sole candidates, and returns their landmarks, nearest the goal first.
 * Undefined if one has no candidate at all, or the budget ends.
 */
export function findLandmarks(
  order: readonly Action[],
  selection: Selection,
  deadline: number,
  budget: Budget,
): Landmark[] | undefined {
  for (const action of order) for (const fact of action.provides) fact.due = undefined;
  for (const action of order) {
    if (action.status === "in") for (const fact of action.needs) require(fact, deadline - action.operator.latency);
  }
  const landmarks: Landmark[] = [];
  for (let place = order.length - 1; place >= 0; place--) {
    const action = order[place] as Action;
    for (const fact of action.provides) {
      const { due } = fact;
      if (due === undefined || fact.supplier !== action) continue;
      const candidates = fact.providers.filter((provider) => provider.status !== "out" && provider.finish <= due);
      const [first] = candidates;
      if (!first || !budget.spend(fact.providers.length * effortOf(first))) return undefined;
      if (candidates.length === 1 && !selection.include(first)) return undefined;
      landmarks.push({ fact, candidates, shared: requireSharedNeeds(candidates, due) });
    }
  }
  return landmarks;
}

function require(fact: Fact, due: number): void {
  fact.due = Math.min(fact.due ?? Infinity, due);
}

function requireSharedNeeds(candidates: readonly Action[], due: number): readonly Fact[] {
  let shared = (candidates[0] as Action).needs;
  let quickest = Infinity;
  for (const { needs, operator } of candidates) {
    if (needs !== shared) shared = shared.filter((fact) => needs.includes(fact));
    if (shared.length === 0) break;
    quickest = Math.min(quickest, operator.latency);
  }
  for (const fact of shared) require(fact, due - quickest);
  return shared;
}

/**
 * Excludes each action that could not supply anything in time to be of use. It follows `findLandmarks`.
 * False if one of them is in, since the plan without it is then no worse, or if the budget ends.
 */
export function excludeUseless(
  task: Task,
  order: readonly Action[],
  selection: Selection,
  deadline: number,
  budget: Budget,
): boolean {
  const mark = task.newMark();
  const latestFirst = new Heap<Fact>();
  for (const action of order) for (const fact of action.needs) fact.latest = -Infinity;
  const want = (fact: Fact, time: number): void => {
    const latest = Math.min(time, fact.due ?? Infinity);
    if (fact.isToken || latest <= fact.latest) return;
    fact.latest = latest;
    latestFirst.push(fact, -latest);
  };
  const keep = (action: Action, latest: number): void => {
    action.mark = mark;
    for (const fact of action.needs) want(fact, latest - action.operator.latency);
  };
  for (const action of order) {
    const needsNoConsumer =
      action === task.goal || action.exempt || action.verifies || action.verifier?.provides.length;
    if (needsNoConsumer && action.status !== "out") keep(action, deadline);
  }
  for (let fact = latestFirst.pop(); fact; fact = latestFirst.pop()) {
    if (fact.mark === mark) continue;
    fact.mark = mark;
    if (!budget.spend(8 + 2 * fact.providers.length)) return false;
    const { latest } = fact;
    for (const provider of fact.providers) {
      if (provider.mark !== mark && provider.status !== "out" && provider.finish <= latest) keep(provider, latest);
    }
  }
  return order.every((action) => action.mark === mark || selection.exclude(action));
}
