import type { Tick } from "./meter.js";
import { reachableActions } from "./reachable.js";
import { type Action, actionsByFact, type Task } from "./task.js";

/** Every action that some plan might order before the first of `members`. */
export function possibleAncestors(
  task: Pick<Task, "factCount" | "actions" | "given">,
  members: readonly Action[],
  tick: Tick,
): Set<Action> {
  const ancestors = new Set(members);
  const actions = reachableActions({ ...task, actions: task.actions.filter((action) => !ancestors.has(action)) }, tick);
  const earlier = { factCount: task.factCount, actions };
  const providers = actionsByFact(earlier, "provides");
  const removers = actionsByFact(earlier, "removes");
  const readers = actionsByFact(earlier, "needs");
  const otherReads = actions.filter((action) => action.mandatoryRead);
  const verifiers = actions.filter((action) => action.unchecked !== undefined);
  // Each list is emptied as it is read, which keeps the walk linear.
  const take = (lists: number[][], facts: readonly number[]): void => {
    for (const fact of facts) {
      for (const index of (lists[fact] as number[]).splice(0)) ancestors.add(actions[index] as Action);
    }
  };
  for (const action of ancestors) {
    take(providers, action.needs);
    take(removers, action.provides);
    take(readers, action.removes);
    for (const named of action.source.after) {
      for (const verifier of verifiers) if (verifier.operator === named) ancestors.add(verifier);
    }
    if (action.source.write) for (const read of otherReads.splice(0)) ancestors.add(read);
  }
  return ancestors;
}
