import { hash } from "node:crypto";
import type { Queries } from "../../store/tables.js";
import type { TaskEvent } from "./event.js";
import { change, readCounter, type TaskMemory } from "./memory.js";
import { eventsOfPart, type Part, partsOf, writeEvents, writeParts } from "./parts.js";

/** 96 bits: a collision is less likely than a fault of the disk. */
const DIGEST_LENGTH = 16;
const NOTE_SEEN = {
  sqlite: "INSERT OR IGNORE INTO learning_seen (tenant, arrival, digest) SELECT ?, ?, value FROM json_each(?)",
  postgres: `INSERT INTO learning_seen (tenant, arrival, digest)
    SELECT ?::text, ?::bigint, unnest(?::text[]) ON CONFLICT DO NOTHING`,
};

export function digestOf(eventId: string): string {
  return hash("sha256", eventId, "base64url").slice(0, DIGEST_LENGTH);
}

/** For each id, whether it is that of one of the tenant's first `count` events. */
export async function seenBefore(
  { store, tenant }: TaskMemory,
  eventIds: readonly (string | undefined)[],
  count: number,
): Promise<boolean[]> {
  const digests = eventIds.map((id) => (id === undefined ? undefined : digestOf(id)));
  const asked = digests.filter((digest) => digest !== undefined);
  if (asked.length === 0) return [];
  const sql = "SELECT digest FROM learning_seen WHERE tenant = ? AND digest IN (?...) AND arrival < ?";
  const rows = await store.tables.select<{ digest: string }>(sql, [tenant, nearlySorted(asked), count]);
  const seen = new Set<string | undefined>(rows.map((row) => row.digest));
  return digests.map((digest) => seen.has(digest));
}

/** Stores the events whose ids the tenant has not seen, all or none, and returns how many those were. */
export async function appendEvents(memory: TaskMemory, events: readonly TaskEvent[]): Promise<number> {
  if (events.length === 0) return 0;
  return appendParts(
    memory,
    events.map((event) => digestOf(event.eventId)),
    partsOf(events),
  );
}

/**
 * As `appendEvents`, for events that are packed already, with the digests of their ids in order. If all are new,
 * `ifAllNew` is called in the same transaction before the parts are written, with the sequence of the last event.
 */
export function appendParts(
  memory: TaskMemory,
  digests: readonly string[],
  parts: readonly Part[],
  ifAllNew?: (queries: Queries, last: number) => Promise<void>,
): Promise<number> {
  const { tenant } = memory;
  const ordered = nearlySorted(digests);
  return change(memory, async (queries) => {
    const arrival = await readCounter(queries, tenant, "events");
    const added = await noteSeen(queries, memory, ordered, arrival);
    if (added === digests.length) {
      await ifAllNew?.(queries, arrival + added);
      await writeParts(queries, tenant, parts, added);
    } else if (added > 0) {
      const sql = "SELECT digest FROM learning_seen WHERE tenant = ? AND digest IN (?...) AND arrival = ?";
      const found = await queries.select<{ digest: string }>(sql, [tenant, ordered, arrival]);
      const unseen = new Set<string | undefined>(found.map((row) => row.digest));
      const firsts = parts
        .flatMap(([sequence, task_id, body]) => eventsOfPart({ sequence, task_id, body }))
        .sort((a, b) => a.sequence - b.sequence)
        .filter(({ sequence }) => unseen.delete(digests[sequence]));
      await writeEvents(queries, tenant, firsts);
    }
    return added;
  });
}

/** Returns how many were new. The digests are one parameter: binding each would take longer than storing it. */
function noteSeen(
  queries: Queries,
  { store, tenant }: TaskMemory,
  digests: readonly string[],
  arrival: number,
): Promise<number> {
  return queries.execute(NOTE_SEEN[store.tables.dialect], [tenant, arrival, digests]);
}

/** By their first two characters: enough for each page of the index to be visited once, and far cheaper than a sort. */
function nearlySorted(digests: readonly string[]): string[] {
  const buckets = new Map<number, string[]>();
  for (const digest of digests) {
    const key = digest.charCodeAt(0) * 128 + digest.charCodeAt(1);
    const bucket = buckets.get(key);
    if (bucket === undefined) buckets.set(key, [digest]);
    else bucket.push(digest);
  }
  const ordered: string[] = [];
  for (const key of Uint16Array.from(buckets.keys()).sort()) {
    for (const digest of buckets.get(key) ?? []) ordered.push(digest);
  }
  return ordered;
}
