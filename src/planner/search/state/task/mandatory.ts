import { possibleAncestors } from "./ancestors.js";
import type { Tick } from "./meter.js";
import type { Action, Task } from "./task.js";

/**
 * A mandatory read precedes every write that it does not depend on. So a write that the read cannot possibly
 * depend on is made to need `done`, the fact that the read's group provides. `loosen` orders the other writes.
 */
export function gateWrites(task: Omit<Task, "factOf">, doneFacts: readonly number[], tick: Tick): readonly Action[] {
  if (!task.actions.some((action) => action.source.write)) return task.actions;
  const barriers = doneFacts.flatMap((done) => {
    const members = task.actions.filter((action) => action.provides.includes(done));
    if (!members.every((member) => member.mandatoryRead)) return [];
    return [{ done, exempt: possibleAncestors(task, members, tick) }];
  });
  return task.actions.map((action) => {
    if (!action.source.write) return action;
    const closed = barriers.filter((barrier) => !barrier.exempt.has(action)).map((barrier) => barrier.done);
    return { ...action, needs: [...action.needs, ...closed] };
  });
}
