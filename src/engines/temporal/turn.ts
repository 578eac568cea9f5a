import { RumoError } from "../../model/diagnostic.js";
import type { Principal } from "../../model/principal.js";
import { hasEnded, type Run } from "../../model/run.js";
import { changedPins } from "../../planner/pins.js";
import { isToolCall } from "../../runtime/state/run-state.js";
import type { LoadedRun } from "../../store/load-run.js";
import { isTooLarge } from "../../store/long-runs.js";
import type { RunKey, Store } from "../../store/store.js";
import type { CompiledCatalog } from "../compiled-catalog.js";
import { approverOf, Consents } from "../consent.js";
import { loadToDrive } from "../local/crash-loops.js";
import type { LocalEngine } from "../local/engine.js";
import { canCarryOn, isLeftToAnother } from "../wrong-catalog.js";
import type { TurnResult } from "./protocol.js";

/** Nodes notice a changed catalog at different moments, within about this long. */
const CATALOG_LAG_MS = 3000;
const BLOCKED: TurnResult = { run: "blocked" };

export interface Slot {
  free(): void;
}

export interface TurnMeans {
  local: LocalEngine;
  store: Store;
  compiled(): CompiledCatalog;
  /** Reads the catalog again. A broken one leaves the one in force. */
  reload(): Promise<unknown>;
  /** Nothing if none came soon. Turns with the same `place` are one activity at Temporal. */
  takeSlot(tenant: string, priority: number, place: object): Promise<Slot | undefined>;
  onError(error: unknown, run: RunKey): void;
}

/** Drives a run until it next waits, sleeps or ends. It never rejects: an error's text must not reach Temporal. */
export async function takeTurn(means: TurnMeans, key: RunKey, place: object = key): Promise<TurnResult> {
  try {
    // If another process got there first, a second look finds what it left.
    return (await driveIfDue(means, key, place)) ?? (await driveIfDue(means, key, place)) ?? BLOCKED;
  } catch (error) {
    if (!isLeftToAnother(error)) means.onError(error, key);
    if (isTooLarge(error)) return { run: "waiting" };
    return error instanceof RumoError && error.code === "RUN_NOT_FOUND" ? { run: "ended" } : BLOCKED;
  }
}

async function driveIfDue(means: TurnMeans, key: RunKey, place: object): Promise<TurnResult | undefined> {
  const { store } = means;
  const consents = new Consents(store);
  const [loaded, consent] = await Promise.all([loadToDrive(store, key), consents.find(key)]);
  const autoApprover = approverOf(consent, loaded.state);
  const result =
    (await resultWithoutDriving(store, key, loaded)) ?? (await drive(means, key, place, loaded, autoApprover));
  // Only at the end: while the run waits, a new consent may be taking this one's place.
  if (consent !== undefined && result?.run === "ended") await consents.forget(key);
  return result;
}

/** A signal proves nothing, so the store decides whether there is anything to do. */
async function resultWithoutDriving(store: Store, key: RunKey, loaded: LoadedRun): Promise<TurnResult | undefined> {
  const { stored, state } = loaded;
  if (hasEnded(state.status)) return { run: "ended" };
  // Only a program that governs the tool can carry its call on, and that finds it by itself.
  if (isToolCall(state)) return { run: "ended" };
  if (stored.owned) return BLOCKED;
  const forMs = (stored.wakeAt ?? 0) - Date.now();
  const isDue = state.status === "RUNNING" ? forMs <= 0 : state.status === "PAUSED" && stored.wakeAt !== undefined;
  if (isDue || (await store.requests(key)).length > 0) return undefined;
  return state.status === "RUNNING" ? { run: "sleeping", forMs } : { run: "waiting" };
}

/** Nothing if the run is no longer as it was loaded. */
async function drive(
  means: TurnMeans,
  key: RunKey,
  place: object,
  loaded: LoadedRun,
  autoApprover: Principal | undefined,
): Promise<TurnResult | undefined> {
  // The node that recorded a signal read the catalog again first, as the change may be the signal's very subject.
  if (loaded.state.hasFreshSignal) await means.reload();
  else if (mayBeBehind(means.compiled(), loaded)) return BLOCKED;
  if (!canCarryOn(loaded.state, means.compiled().catalog)) return BLOCKED;

  const slot = await means.takeSlot(key.tenant, loaded.state.created.priority ?? 0, place);
  if (slot === undefined) return BLOCKED;
  try {
    const run = await means.local.carryOn(key, loaded, { until: "idle", autoApprover });
    return run && resultOf(run);
  } finally {
    slot.free();
  }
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
