import { isSpent, sliceOf } from "../budget.js";
import type { Budget } from "../problem.js";
import { dropDominated, implies } from "./dominance.js";
import { type Action, effortOf, type Fact, type Task } from "./task.js";

/** Comparing in pairs is quadratic, so it gets this many passes' worth of effort, and a little more. */
const PASSES = 4;
const EXTRA_EFFORT = 1_000_000;

/** Shrinks the task without losing its best plan. It may stop at any point: what is left is still a sound task. */
export function simplify(task: Task, budget: Budget): void {
  const size = task.actions.reduce((sum, action) => sum + effortOf(action), 0);
  const allowance = sliceOf(budget, PASSES * size + EXTRA_EFFORT);
  for (let changed = true; changed && !isSpent(allowance); ) {
    changed = dropImpliedNeeds(task, allowance) && dropUnwanted(task, budget);
    if (dropDominated(task, allowance)) changed = dropUnwanted(task, budget);
  }
  findTwins(task, budget);
}

/** A need goes if whatever supplies another need supplies it too. */
function dropImpliedNeeds(task: Task, budget: Budget): boolean {
  let dropped = false;
  for (const action of task.actions) {
    if (action.exempt || action.needs.length < 2 || isSpent(budget)) continue;
    const kept: Fact[] = [];
    for (const need of action.needs.toSorted((a, b) => a.providers.length - b.providers.length)) {
      const affordable = budget.spend(2 + kept.length);
      const stronger = affordable && isDroppable(need) && kept.find((other) => !other.isToken && implies(other, need));
      if (!stronger) {
        kept.push(need);
        continue;
      }
      action.implied ??= new Map();
      action.implied.set(need.index, stronger);
      dropped = true;
    }
    action.needs = kept;
  }
  return dropped;
}

function isDroppable(need: Fact): boolean {
  return !need.isToken && !need.providers.some((provider) => provider.exempt);
}

/** Keeps what the goal still leads to, and relinks the graph. False if the budget ends. */
function dropUnwanted(task: Task, budget: Budget): boolean {
  const mark = task.newMark();
  const wanted = [task.goal];
  const want = (action: Action | undefined): void => {
    if (!action || action.mark === mark || action.status === "out") return;
    action.mark = mark;
    wanted.push(action);
  };
  task.goal.mark = mark;
  for (const action of wanted) {
    if (!budget.spend(3 * effortOf(action))) return false;
    want(action.verifier);
    for (const fact of action.needs) {
      if (fact.mark === mark) continue;
      fact.mark = mark;
      fact.consumers = [];
      fact.providers = fact.providers.filter((provider) => provider.status !== "out");
      for (const provider of fact.providers) want(provider);
    }
  }
  for (const action of task.actions) if (action.mark !== mark) action.status = "out";
  task.actions = task.actions.filter((action) => action.mark === mark);
  for (const action of task.actions) {
    action.provides = action.provides.filter((fact) => fact.mark === mark);
    for (const fact of action.needs) fact.consumers.push(action);
  }
  return true;
}

/** Of two actions with the same provides, whichever ends later supplies nothing. */
function findTwins(task: Task, budget: Budget): void {
  const groups = new Map<string, Action[]>();
  for (const action of task.actions) {
    if (!budget.spend(effortOf(action))) return;
    if (action.exempt || action.verifies || action.verifier?.provides.length) continue;
    const provides = action.provides.filter((fact) => !fact.isToken);
    if (provides.length === 0 || provides.some((fact) => fact.providers.length < 2)) continue;
    const key = String(provides.map((fact) => fact.index).sort((a, b) => a - b));
    const twins = groups.get(key) ?? [];
    groups.set(key, twins);
    twins.push(action);
    action.twins = twins;
  }
}
