import { hash } from "node:crypto";
import type { SqlValue } from "../../store/tables.js";
import type { TaskEvent } from "./event.js";
import { change, readCounter, type TaskMemory } from "./memory.js";
import { writeParts } from "./parts.js";

/** 96 bits: a collision is less likely than a fault of the disk. */
const DIGEST_LENGTH = 16;
const COLUMNS = ["tenant", "digest", "arrival"];

function digestOf(eventId: string): string {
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
  const { tenant } = memory;
  const digests = events.map((event) => digestOf(event.eventId));
  const ordered = nearlySorted(digests);
  return change(memory, async (queries) => {
    const arrival = await readCounter(queries, tenant, "events");
    const rows = ordered.map((digest): SqlValue[] => [tenant, digest, arrival]);
    const added = await queries.insert("learning_seen", COLUMNS, rows, { skipDuplicates: true });
    if (added === events.length) {
      await writeParts(queries, tenant, events);
    } else if (added > 0) {
      const sql = "SELECT digest FROM learning_seen WHERE tenant = ? AND digest IN (?...) AND arrival = ?";
      const found = await queries.select<{ digest: string }>(sql, [tenant, ordered, arrival]);
      const unseen = new Set<string | undefined>(found.map((row) => row.digest));
      const firsts = events.filter((_, index) => unseen.delete(digests[index]));
      await writeParts(queries, tenant, firsts);
    }
    return added;
  });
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
