import { RumoError } from "../../model/diagnostic.js";
import type { JournalEvent } from "../../model/events.js";
import type { Principal } from "../../model/principal.js";
import { hasEnded, type Run } from "../../model/run.js";
import { changedPins } from "../../planner/pins.js";
import { isToolCall } from "../../runtime/state/run-state.js";
import { type LoadedRun, loadRun } from "../../store/load-run.js";
import type { RunKey, Store } from "../../store/store.js";
import type { CompiledCatalog } from "../compiled-catalog.js";
import { approverOf, Consents } from "../consent.js";
import type { LocalEngine } from "../local/engine.js";
import { canCarryOn, isLeftToAnother } from "../wrong-catalog.js";
import type { TurnResult } from "./protocol.js";

/** Nodes notice a changed catalog at different moments, within about this long. */
const CATALOG_LAG_MS = 3000;
const BLOCKED: TurnResult = { run: "blocked" };

export interface Slot {
  /** It had to be waited for. */
  queued: boolean;
  free(): void;
}

export interface TurnMeans {
  local: LocalEngine;
  store: Store;
  compiled(): CompiledCatalog;
  /** Reads the catalog again. A broken one leaves the one in force. */
  reload(): Promise<unknown>;
  /** Nothing if none came soon. */
  takeSlot(tenant: string, priority: number): Promise<Slot | undefined>;
  onError(error: unknown, run: RunKey): void;
}

/** Drives a run until it next waits, sleeps or ends. It never rejects: an error's text must not reach Temporal. */
export async function takeTurn(means: TurnMeans, key: RunKey): Promise<TurnResult> {
  try {
    return await driveIfDue(means, key);
  } catch (error) {
    if (!isLeftToAnother(error)) means.onError(error, key);
    return error instanceof RumoError && error.code === "RUN_NOT_FOUND" ? { run: "ended" } : BLOCKED;
  }
}

async function driveIfDue(means: TurnMeans, key: RunKey): Promise<TurnResult> {
  const { store } = means;
  const consents = new Consents(store);
  const [loaded, requests, consent] = await Promise.all([loadRun(store, key), store.requests(key), consents.find(key)]);
  const autoApprover = approverOf(consent, loaded.stored.events);
  const result = resultWithoutDriving(loaded, requests.length > 0) ?? (await drive(means, key, loaded, autoApprover));
  // Only at the end: while the run waits, a new consent may be taking this one's place.
  if (consent !== undefined && result.run === "ended") await consents.forget(key);
  return result;
}

/** A signal proves nothing, so the store decides whether there is anything to do. */
function resultWithoutDriving({ stored, state }: LoadedRun, hasMail: boolean): TurnResult | undefined {
  if (hasEnded(state.status)) return { run: "ended" };
  // Only a program that governs the tool can carry its call on, and that finds it by itself.
  if (isToolCall(state)) return { run: "ended" };
  if (stored.owned) return BLOCKED;
  if (hasMail) return undefined;
  if (state.status === "PAUSED" && stored.wakeAt !== undefined) return undefined;
  if (state.status !== "RUNNING") return { run: "waiting" };
  const forMs = (stored.wakeAt ?? 0) - Date.now();
  return forMs > 0 ? { run: "sleeping", forMs } : undefined;
}

async function drive(
  means: TurnMeans,
  key: RunKey,
  loaded: LoadedRun,
  autoApprover: Principal | undefined,
): Promise<TurnResult> {
  if (hasFreshSignal(loaded.stored.events)) await means.reload();
  else if (mayBeBehind(means.compiled(), loaded)) return BLOCKED;
  if (!canCarryOn(loaded.state, means.compiled().catalog)) return BLOCKED;

  const slot = await means.takeSlot(key.tenant, loaded.state.created.priority ?? 0);
  if (slot === undefined) return BLOCKED;
  try {
    // While it queued for the slot, another process may have moved the run on.
    if (slot.queued && (await means.store.events(key, loaded.stored.head.position)).length > 0) return BLOCKED;
    return resultOf(await means.local.resume(key, undefined, { until: "idle", autoApprover }));
  } finally {
    slot.free();
  }
}

/** The node that recorded a signal read the catalog again first, as the change may be the signal's very subject. */
function hasFreshSignal(events: readonly JournalEvent[]): boolean {
  const lastIndexOf = (wanted: string): number => events.findLastIndex(({ type }) => type === wanted);
  return lastIndexOf("SIGNAL_RECEIVED") > lastIndexOf("PLAN_STEP_STARTED");
}

/** A plan just made under a newer catalog must not be replaced by one from this worker's older one. */
function mayBeBehind({ catalog }: CompiledCatalog, { state }: LoadedRun): boolean {
  const { plan } = state.root;
  const isNew = Math.abs(Date.now() - state.created.at) < CATALOG_LAG_MS;
  return isNew && plan !== undefined && changedPins(catalog, state.principal.tenant, plan).length > 0;
}

function resultOf({ status, wakeAt }: Run): TurnResult {
  if (hasEnded(status)) return { run: "ended" };
  if (status !== "RUNNING") return { run: "waiting" };
  return { run: "sleeping", forMs: wakeAt === undefined ? 0 : Math.max(0, Date.parse(wakeAt) - Date.now()) };
}
