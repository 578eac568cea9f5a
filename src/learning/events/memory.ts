import type { Store } from "../../store/store.js";
import type { Queries } from "../../store/tables.js";

/** One tenant's task memory. Nothing that takes one reads or writes outside that tenant. */
export interface TaskMemory {
  store: Store;
  tenant: string;
}

/** Epoch milliseconds: `since` is inclusive and `until` is not. A task belongs to the period in which it began. */
export interface Period {
  since?: number;
  until?: number;
}

/**
 * - `events`: the last sequence given to an event.
 * - `summarised`: every part up to this sequence is in its task's summary.
 * - `journal`: the journal has been read up to this sequence of its own.
 * - `overflowed`, `invalid`: events that the library was given and did not keep, and runs that are damaged.
 * - `firstExactRow`: no event before this sequence has an id made from a clean name or an exact time.
 */
type Counter = "events" | "firstExactRow" | "summarised" | "journal" | "overflowed" | "invalid";

/** One tenant's changes take turns, across processes, so its sequences are committed in order. */
export function change<Result>(memory: TaskMemory, body: (queries: Queries) => Promise<Result>): Promise<Result> {
  return memory.store.tables.transaction(body, { scope: `task-memory:${memory.tenant}` });
}

export async function readCounter(queries: Queries, tenant: string, name: Counter): Promise<number> {
  const sql = "SELECT value FROM learning_counters WHERE tenant = ? AND name = ?";
  const [row] = await queries.select<{ value: number }>(sql, [tenant, name]);
  return row?.value ?? 0;
}

export async function writeCounter(queries: Queries, tenant: string, name: Counter, value: number): Promise<void> {
  await queries.execute(
    `INSERT INTO learning_counters (tenant, name, value) VALUES (?, ?, ?)
      ON CONFLICT (tenant, name) DO UPDATE SET value = excluded.value`,
    [tenant, name, value],
  );
}

export async function addToCounter(queries: Queries, tenant: string, name: Counter, amount: number): Promise<void> {
  await writeCounter(queries, tenant, name, (await readCounter(queries, tenant, name)) + amount);
}

/** SQLite answers at once, so a long scan would otherwise starve the event loop. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
