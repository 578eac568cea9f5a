import { keyedDigest } from "../model/digest.js";
import { hasEnded, type Run } from "../model/run.js";
import type { Store } from "../store/store.js";

/** By the digest of a call: the key of its latest run, and whether the model has yet to hear how that ended. */
const OPEN_CALLS = "tool-call";
/** By the key of a retry: the key of the run that it joined. */
const RETRIES = "tool-retry";
/** By the digest of a call and its place in a conversation: the key of its run. */
const MOMENTS = "tool-moment";
/** By a run's id: the open call that it answers. */
const UNHEARD_RUNS = "tool-run";

interface CallRecord {
  version: 1;
  key: string;
  open?: boolean;
}

export interface Turn {
  /** The key under which to start the run, or find it. */
  key: string;
  /** It joined the run of an earlier, identical call. */
  isRetry: boolean;
  /** The model has been told the ending, so the next identical call is a new one. */
  close(): Promise<void>;
  /** Lets `closeTurnOf` find it, for a model that may hear the ending some other way. */
  leaveOpen(runId: string): Promise<void>;
}

export function isInDoubt({ writes, error }: Run): boolean {
  return writes.some(({ outcome }) => outcome === "inDoubt") && error?.code !== "ABANDONED";
}

/** Nothing more can come of it, so the same call again would not be a repeat. */
export function isOver(run: Run): boolean {
  return hasEnded(run.status) && !isInDoubt(run);
}

/**
 * Decides which run a write belongs to. A model that retries gives the call a new id, so an identical call
 * joins the earlier one for as long as that waits, is in doubt, or has ended without the model being told.
 * `moment` names a place in one conversation. Whoever is back at that place has lost what they were told.
 */
export async function takeTurn(
  store: Store,
  tenant: string,
  ownKey: string,
  digest: string,
  moment?: string,
): Promise<Turn> {
  // Keyed, since the digest of a short input could be guessed.
  const secret = await store.tenantSecret(tenant);
  const id = keyedDigest(secret, digest);
  const momentId = moment === undefined ? undefined : keyedDigest(secret, digest + moment);
  const key = await chooseKey(store, tenant, ownKey, id, momentId);
  if (momentId !== undefined) await store.putRecord(tenant, MOMENTS, momentId, { version: 1, key });
  return {
    key,
    isRetry: key !== ownKey,
    close: () => closeCall(store, tenant, id, key),
    async leaveOpen(runId) {
      await store.putRecord(tenant, UNHEARD_RUNS, runId, { version: 1, id, key }, 0);
    },
  };
}

/** The model has been told how this run ended. */
export async function closeTurnOf(store: Store, tenant: string, runId: string): Promise<void> {
  const record = await store.getRecord<{ id: string; key: string }>(tenant, UNHEARD_RUNS, runId);
  if (record === undefined) return;
  await closeCall(store, tenant, record.body.id, record.body.key);
  await store.deleteRecord(tenant, UNHEARD_RUNS, runId);
}

async function chooseKey(store: Store, tenant: string, ownKey: string, id: string, momentId?: string): Promise<string> {
  for (;;) {
    const joined = await store.getRecord<CallRecord>(tenant, RETRIES, ownKey);
    if (joined !== undefined) return joined.body.key;
    if ((await store.findByKey(tenant, ownKey)) !== undefined) return ownKey;

    const latest = await store.getRecord<CallRecord>(tenant, OPEN_CALLS, id);
    const replayed = momentId === undefined ? undefined : await store.getRecord<CallRecord>(tenant, MOMENTS, momentId);
    // A call that started no run, such as a denied one, left nothing to repeat.
    const wasMade = replayed !== undefined && (await store.findByKey(tenant, replayed.body.key)) !== undefined;
    const unheard = latest?.body.open ? latest.body.key : undefined;
    const earlier = wasMade ? replayed.body.key : unheard;
    if (earlier === ownKey) return ownKey;
    if (earlier !== undefined) {
      await store.putRecord(tenant, RETRIES, ownKey, { version: 1, key: earlier }, 0);
      continue;
    }
    const opened = { version: 1, key: ownKey, open: true };
    if (await store.putRecord(tenant, OPEN_CALLS, id, opened, latest?.revision ?? 0)) return ownKey;
  }
}

async function closeCall(store: Store, tenant: string, id: string, key: string): Promise<void> {
  const record = await store.getRecord<CallRecord>(tenant, OPEN_CALLS, id);
  if (record?.body.key !== key || !record.body.open) return;
  await store.putRecord(tenant, OPEN_CALLS, id, { version: 1, key }, record.revision);
}
