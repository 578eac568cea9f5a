import type { Budget, Problem } from "../../problem.js";
import { encode } from "./encode.js";
import { metered, type Tick } from "./meter.js";
import { reachableActions } from "./reachable.js";
import { relevantOperators } from "./relevant.js";
import { flagsOf, type Task } from "./task.js";

/** Builds the task that the searches work on. Undefined if the budget ends first. */
export function compile(problem: Problem, budget: Budget): Task | undefined {
  return metered(budget, (tick) => {
    const encoded = encode(problem, tick);
    return withoutIdleFacts({ ...encoded, actions: reachableActions(encoded, tick) }, tick);
  });
}

/** Without the actions that only a whole-plan constraint could ask for. */
export function focus(problem: Problem, task: Task): Task {
  if (!problem.judge) return task;
  const relevant = relevantOperators({ ...problem, judge: undefined }, () => {});
  const actions = task.actions.filter((action) => relevant[action.operator] || action.unchecked !== undefined);
  return { ...task, actions };
}

/** Leaves out the facts that nothing needs, and those that are given and never removed. */
function withoutIdleFacts(task: Omit<Task, "factOf">, tick: Tick): Task {
  const needed = flagsOf(task.goal, task.factCount);
  const constant = flagsOf(task.given, task.factCount);
  for (const action of task.actions) {
    for (const fact of action.needs) needed[fact] = 1;
    for (const fact of action.removes) constant[fact] = 0;
  }
  let factCount = 0;
  const factOf = Int32Array.from(needed, (isNeeded, fact) => (isNeeded && !constant[fact] ? factCount++ : -1));
  const listedIn = new Int32Array(factCount);
  let list = 0;
  const renumber = (facts: readonly number[]): number[] => {
    const kept: number[] = [];
    list++;
    tick();
    for (const original of facts) {
      const fact = factOf[original] as number;
      if (fact < 0 || listedIn[fact] === list) continue;
      listedIn[fact] = list;
      kept.push(fact);
    }
    return kept;
  };
  const actions = task.actions.map((action) => ({
    operator: action.operator,
    source: action.source,
    needs: renumber(action.needs),
    provides: renumber(action.provides),
    removes: renumber(action.removes),
    mandatoryRead: action.mandatoryRead,
    unchecked: action.unchecked === undefined ? undefined : factOf[action.unchecked],
  }));
  return { factCount, actions, given: renumber(task.given), goal: renumber(task.goal), factOf };
}
