import { RumoError } from "../model/diagnostic.js";
import type { Registration, WorkerEntry, WorkerSpec } from "../model/worker.js";
import { isText, registrationBlockers } from "../policy/worker/gates.js";
import type { Store } from "../store/store.js";

const KIND = "worker";
const FORMAT = 1;
const FIELDS = [
  "runId",
  "goal",
  "model",
  "agents",
  "cwd",
  "files",
  "timeoutMs",
  "budget",
  "validation",
  "rollback",
  "abort",
  "logPath",
  "reloadConfirmed",
  "state",
] as const satisfies readonly (keyof WorkerSpec)[];

export interface StoredEntry {
  entry: WorkerEntry;
  revision: number;
}

export async function findEntry(
  store: Store | undefined,
  tenant: string,
  runId: unknown,
): Promise<StoredEntry | undefined> {
  const record = isText(runId)
    ? await store?.getRecord<{ format: number; entry: WorkerEntry }>(tenant, KIND, runId)
    : undefined;
  if (record === undefined) return undefined;
  if (record.body.format > FORMAT) {
    throw new RumoError("invalid", "FORMAT_TOO_NEW", "A newer Rumo registered this worker. Upgrade Rumo.");
  }
  return { entry: record.body.entry, revision: record.revision };
}

/** What registering `spec` would store. Fields that it leaves out keep their stored values. */
export function planRegistration(spec: WorkerSpec, stored: WorkerEntry | undefined, now: Date): Registration {
  const merged: WorkerSpec = { state: "planned", ...stored };
  for (const field of FIELDS) if (spec[field] !== undefined) merged[field] = spec[field];
  if (typeof merged.state === "string") merged.state = merged.state.toLowerCase();
  const blockers = registrationBlockers(merged);
  if (blockers.length > 0) return { decision: "blocked", blockers, dispatchAllowed: false };

  const updatedAt = now.toISOString();
  const entry = { ...merged, createdAt: stored?.createdAt ?? updatedAt, updatedAt } as WorkerEntry;
  return { decision: "dry-run", blockers, entry, dispatchAllowed: false };
}

/** Merges again if someone else has registered the same run meanwhile, so that no update is lost. */
export async function applyRegistration(store: Store, tenant: string, spec: WorkerSpec): Promise<Registration> {
  for (;;) {
    const stored = await findEntry(store, tenant, spec.runId);
    const registration = planRegistration(spec, stored?.entry, new Date());
    const { entry } = registration;
    if (entry === undefined) return registration;
    const written = await store.putRecord(tenant, KIND, entry.runId, { format: FORMAT, entry }, stored?.revision ?? 0);
    if (written) return { ...registration, decision: "written" };
  }
}
