import { messageOf } from "../../model/diagnostic.js";
import { giveUp } from "../repair/give-up.js";
import type { Session } from "../session.js";
import { gatherSources } from "../steps/gather.js";
import { eachOf, itemsIn, requireWholeLists } from "./list.js";

/** Makes a track for each item of the list that the run's own plan has found. */
export function expandItems(session: Session): void {
  const { root, principal } = session.state;
  const { goals, facts } = session.world.catalog;
  const each = eachOf(session);
  const itemGoal = each && goals.get(each.goal);
  const gathered = gatherSources(session, root, root.outputs);
  try {
    if (each === undefined || itemGoal === undefined) throw new Error("The goal no longer has an `each`.");
    requireWholeLists(gathered);
    const items = itemsIn(session, each, { facts: gathered.facts, principal, now: session.now });
    const sensitive = [each.in, ...Object.keys(each.with)].filter((name) => facts.get(name)?.sensitive);
    session.emit("ITEMS_FOUND", {
      goalId: itemGoal.id,
      onFailure: itemGoal.onFailure,
      items: [...items.values()].map((inputs) => inputs.map(([name, value]) => [name, session.vault.put(value)])),
      duplicates: (gathered.facts[each.in] as unknown[]).length - items.size,
      sensitive: sensitive.length > 0 ? sensitive : undefined,
      untrusted: gathered.untrusted || undefined,
    });
  } catch (error) {
    giveUp(session, root, session.error("INVALID_ITEMS", messageOf(error)));
  }
}
