import { eraseConversations } from "../../chat/erasure.js";
import { eraseRunMessages } from "../../learning/events/erase.js";
import { nextTurn } from "../../learning/events/memory.js";
import { RumoError } from "../../model/diagnostic.js";
import type { Context } from "../../operations/context.js";
import { type Identity, principalOf } from "../../operations/identity.js";
import type { Pruning } from "../../store/pruning.js";
import type { Store } from "../../store/store.js";
import { neededRuns, removalsOf } from "./removals.js";

export interface PruneResult {
  /** How many runs went, and how many events they had. */
  pruned: number;
  events: number;
  /** The cut-off, in ISO 8601. */
  endedBefore: string;
  /** Old runs that stay, because an unfinished run is a correction of them. */
  needed: number;
  /** Old runs that stay, because they fail the audit: pruning them would hide that. */
  damaged: number;
  /** Those of `rumo chat` that went with the runs, if any did. */
  conversations?: number;
  /** Nothing was removed: the figures are of what would be. */
  dryRun?: boolean;
}

type Counts = Pick<PruneResult, "pruned" | "events" | "needed" | "damaged">;

const NONE: Counts = { pruned: 0, events: 0, needed: 0, damaged: 0 };

export async function prune(
  context: Context,
  options: Identity & { olderThanMs: number; dryRun?: boolean | undefined },
): Promise<PruneResult> {
  const { tenant, user, agent } = principalOf(options);
  if (agent) throw new RumoError("forbidden", "NOT_AUTHORISED", "An agent cannot prune. Hand it to a person.");
  const { olderThanMs, dryRun = false } = options;
  const at = Date.now();
  const endedBefore = Math.max(0, Math.floor(at - olderThanMs) + 1);
  const store = (await context.storage.memoryIfAny())?.store;
  const counts = store === undefined ? NONE : await removeRuns(store, { tenant, at, by: user, endedBefore }, dryRun);
  const result = { ...counts, endedBefore: new Date(endedBefore).toISOString() };
  if (dryRun) return { ...result, dryRun };
  // These name a user, and count denials that have now gone.
  await store?.tables.execute("DELETE FROM denial_counts WHERE tenant = ? AND last_at < ?", [tenant, endedBefore]);
  const conversations = store === undefined ? 0 : await removeCopies(store, tenant, endedBefore);
  return conversations === 0 ? result : { ...result, conversations };
}

async function removeRuns(store: Store, pruning: Omit<Pruning, "id" | "runs">, dryRun: boolean): Promise<Counts> {
  const { tenant, endedBefore } = pruning;
  const counts = { ...NONE };
  let needed: ReadonlySet<string> | undefined;
  let recordId: number | undefined;
  for (let after = 0; ; await nextTurn()) {
    const old = await store.pruner.candidates(tenant, endedBefore, after);
    const last = old.at(-1);
    if (last === undefined) return counts;
    after = last.id;
    needed ??= await neededRuns(store, tenant);
    const free = old.filter(({ summary }) => !needed?.has(summary.runId));
    let removals = await removalsOf(store, tenant, free);
    counts.needed += old.length - free.length;
    counts.damaged += free.length - removals.length;
    if (!dryRun && removals[0] !== undefined) {
      recordId ??= await store.pruner.begin(pruning, removals[0].run.id);
      removals = await store.pruner.remove(tenant, recordId, removals);
    }
    counts.pruned += removals.length;
    for (const { run } of removals) counts.events += run.events.length;
  }
}

/** Task memory and chats hold copies of a run's values, which go as they do in an erasure. Returns how many chats went. */
async function removeCopies(store: Store, tenant: string, savedBefore: number): Promise<number> {
  let conversations = await eraseConversations(store, tenant, { savedBefore });
  await store.pruner.tidy(tenant, async (runIds) => {
    await eraseRunMessages({ store, tenant }, runIds);
    conversations += await eraseConversations(store, tenant, { runIds, savedBefore });
  });
  return conversations;
}
