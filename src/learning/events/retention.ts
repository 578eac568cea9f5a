import { RumoError } from "../../model/diagnostic.js";
import { eraseEndedBefore } from "./erase.js";
import type { TaskMemory } from "./memory.js";

const KIND = "task-memory";
const ID = "retention";
const VERSION = 1;

/** How long after its last event a task is kept. Null is for ever, the default. */
export async function retentionOf({ store, tenant }: TaskMemory): Promise<number | null> {
  const record = await store.getRecord<{ version: number; keepMs: number | null }>(tenant, KIND, ID);
  if (record === undefined) return null;
  if (record.body.version <= VERSION) return record.body.keepMs;
  throw new RumoError("invalid", "NEWER_FORMAT", "The stored retention is in a newer format. Upgrade Rumo.");
}

export async function setRetention({ store, tenant }: TaskMemory, keepMs: number | null): Promise<void> {
  await store.putRecord(tenant, KIND, ID, { version: VERSION, keepMs });
}

export async function applyRetention(memory: TaskMemory, now: number): Promise<void> {
  const keepMs = await retentionOf(memory);
  if (keepMs !== null) await eraseEndedBefore(memory, now - keepMs);
}
