import { messageOf } from "../../model/diagnostic.js";
import { giveUp } from "../repair/give-up.js";
import type { Session } from "../session.js";
import { gatherSources } from "../steps/gather.js";
import { eachOf, itemsIn, requireWholeLists } from "./list.js";
import { beginChore } from "./pace.js";
import { bySlice, compacted, type Sliced } from "./slices.js";

/** Makes a track for each item of the list that the run's own plan has found. */
export function expandItems(session: Session): void {
  beginChore(session, whileUndisturbed(session, expand(session)));
}

/** A cancel or a change between two slices ends the work. The run's own track then finds what is to be done. */
function* whileUndisturbed(session: Session, work: Sliced): Sliced {
  const { state } = session;
  while (!work.next().done) {
    const { position } = state;
    const { world } = session;
    yield;
    if (state.position === position && session.world === world) continue;
    state.dirty.add(state.root);
    return;
  }
}

function* expand(session: Session): Sliced {
  const { root, principal } = session.state;
  const { goals, facts } = session.world.catalog;
  const each = eachOf(session);
  const itemGoal = each && goals.get(each.goal);
  const gathered = gatherSources(session, root, root.outputs);
  try {
    if (each === undefined || itemGoal === undefined) throw new Error("The goal no longer has an `each`.");
    requireWholeLists(gathered);
    const items = [...(yield* itemsIn(session, each, { facts: gathered.facts, principal, now: session.now })).values()];
    const sensitive = [each.in, ...Object.keys(each.with)].filter((name) => facts.get(name)?.sensitive);
    yield* bySlice(items, (slice, from, isLast) => {
      const refs = slice.map((inputs) => inputs.map(([name, value]) => [name, session.vault.put(value)] as const));
      session.emit("ITEMS_FOUND", {
        goalId: itemGoal.id,
        onFailure: itemGoal.onFailure,
        items: slice === items ? refs : compacted(refs),
        duplicates: (gathered.facts[each.in] as unknown[]).length - items.length,
        sensitive: sensitive.length > 0 ? sensitive : undefined,
        untrusted: gathered.untrusted || undefined,
        from: from || undefined,
        more: !isLast || undefined,
      });
    });
  } catch (error) {
    giveUp(session, root, session.error("INVALID_ITEMS", messageOf(error)));
  }
}
