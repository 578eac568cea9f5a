import { keyedDigest } from "../model/digest.js";
import type { Run } from "../model/run.js";
import type { FiledCall } from "./call-index.js";
import { type LoadedRun, loadRun, runNotFound } from "./load-run.js";
import type { Tombstone } from "./pruning.js";
import { showState } from "./show-state.js";
import type { RunKey, Store } from "./store.js";

export function requesterDigest(tenantSecret: string, user: string): string {
  return keyedDigest(tenantSecret, JSON.stringify(["requester", user]));
}

export async function wasAskedBy(store: Store, tombstone: Tombstone, user: string): Promise<boolean> {
  return tombstone.requesterDigest === requesterDigest(await store.tenantSecret(tombstone.summary.tenant), user);
}

/** In this order, since a run may be pruned between the two looks. */
export function loadEvenIfPruned(store: Store, key: RunKey): Promise<LoadedRun | { tombstone: Tombstone }> {
  return loadRun(store, key).catch(async (error: unknown) => {
    const tombstone = await store.pruner.find(key);
    if (tombstone === undefined) throw error;
    return { tombstone };
  });
}

/** What answers a request that a pruned run has carried out, or failed to. */
export function viewPruned({ summary, ending: { tool, writes, errorCode, wasAmended } }: Tombstone, user: string): Run {
  const message = `It ended at ${summary.updatedAt}, and its record has since been pruned.`;
  return {
    ...summary,
    user,
    ...(tool !== undefined && { tool }),
    steps: [],
    writes,
    ...(errorCode !== undefined && { error: { code: errorCode, message } }),
    ...(wasAmended && { amendments: [] }),
    outputs: {},
    erased: true,
    pruned: true,
  };
}

/** For a caller that has made the same request again, and so must be told how it ended. */
export async function showEvenIfPruned(store: Store, key: RunKey, user: string): Promise<Run> {
  const found = await loadEvenIfPruned(store, key);
  if (!("tombstone" in found)) return showState(found.state, found.vault);
  if (await wasAskedBy(store, found.tombstone, user)) return viewPruned(found.tombstone, user);
  throw runNotFound(key.runId);
}

/** A run as the call protocol files it, pruned or not. Another user's does not exist. */
export async function ownFiledCall(store: Store, key: RunKey, user: string): Promise<FiledCall> {
  const filed = await store.calls.find(key);
  if (filed?.user === user) return filed;
  const tombstone = await store.pruner.find(key);
  if (filed !== undefined && tombstone !== undefined && (await wasAskedBy(store, tombstone, user))) return filed;
  throw runNotFound(key.runId);
}
