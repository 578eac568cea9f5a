import { Desk } from "../plan-mode/desk.js";
import type { Store } from "../store/store.js";
import { type Conversation, callIdsOf, conversationsIn, keyOfCall, storedConversations } from "./conversation.js";

export interface ErasedConversations {
  /** Those that made one of these runs. The model may have quoted a run's values anywhere after it. */
  runIds?: readonly string[];
  /** Those that were last saved before this. It spares a later one that has work in hand. */
  savedBefore?: number;
  /** All of this user's. */
  user?: string;
}

async function madeAny(
  store: Store,
  tenant: string,
  conversation: Conversation,
  runIds: Set<string>,
): Promise<boolean> {
  if (runIds.size === 0) return false;
  for (const callId of callIdsOf(conversation)) {
    const runId = await store.findByKey(tenant, keyOfCall(conversation, callId));
    if (runId !== undefined && runIds.has(runId)) return true;
  }
  return false;
}

/** A conversation holds copies of what its runs read and wrote, so it goes with them, and so does its plan. Returns how many went. */
export async function eraseConversations(store: Store, tenant: string, which: ErasedConversations): Promise<number> {
  const runIds = new Set(which.runIds);
  const isErased = async (user: string, conversation: Conversation): Promise<boolean> => {
    const { savedAt = Date.now(), working } = conversation;
    if (which.savedBefore !== undefined && savedAt < which.savedBefore) return true;
    if (which.savedBefore !== undefined && working) return false;
    return user === which.user || madeAny(store, tenant, conversation, runIds);
  };
  let erased = 0;
  for (const { id, user, name, conversation } of await storedConversations(store, tenant)) {
    if (!(await isErased(user, conversation))) continue;
    // In this order, since a chat that is still open stops without its conversation, and would go on without its plan.
    await conversationsIn(store).delete(tenant, id);
    await new Desk(store, { tenant, user, roles: [] }, name).clear();
    erased++;
  }
  // It matches no run. Erasing is what clears earlier copies of the rows out of the database's log.
  if (erased > 0) await store.erase(tenant, { runId: "" });
  return erased;
}
