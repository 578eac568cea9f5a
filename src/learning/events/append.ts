import { hash } from "node:crypto";
import type { Queries } from "../../store/tables.js";
import type { TaskEvent } from "./event.js";
import { change, readCounter, type TaskMemory } from "./memory.js";
import { eventsOfPart, type Part, partsOf, writeEvents, writeParts } from "./parts.js";

/** 96 bits: a collision is less likely than a fault of the disk. */
const DIGEST_LENGTH = 16;
/** The digests are one parameter, in JSON: binding each would take longer than storing it. */
const NOTE_SEEN = {
  sqlite: "INSERT OR IGNORE INTO learning_seen (tenant, arrival, digest) SELECT ?, ?, value FROM json_each(?)",
  postgres: `INSERT INTO learning_seen (tenant, arrival, digest)
    SELECT ?::text, ?::bigint, json_array_elements_text(?::json) ON CONFLICT DO NOTHING`,
};

function digestOf(eventId: string): string {
  return hash("sha256", eventId, "base64url").slice(0, DIGEST_LENGTH);
}

/** One after another in one text, which the garbage collector need not pick through. */
export function digestsOf(eventIds: readonly string[]): string {
  return eventIds.map(digestOf).join("");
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
  const rows = await store.tables.select<{ digest: string }>(sql, [tenant, asked.sort(), count]);
  const seen = new Set<string | undefined>(rows.map((row) => row.digest));
  return digests.map((digest) => seen.has(digest));
}

/** Stores the events whose ids the tenant has not seen, all or none, and returns how many those were. */
export async function appendEvents(memory: TaskMemory, events: readonly TaskEvent[]): Promise<number> {
  if (events.length === 0) return 0;
  return appendParts(memory, digestsOf(events.map((event) => event.eventId)), partsOf(events));
}

/**
 * As `appendEvents`, for events that are packed already, with the `digestsOf` their ids. If all are new,
 * `ifAllNew` is called in the same transaction before the parts are written, with the sequence of the last event.
 */
export function appendParts(
  memory: TaskMemory,
  digests: string,
  parts: readonly Part[],
  ifAllNew?: (queries: Queries, last: number) => Promise<void>,
): Promise<number> {
  const { tenant } = memory;
  const ordered = nearlySorted(digests);
  return change(memory, async (queries) => {
    const arrival = await readCounter(queries, tenant, "events");
    const added = await queries.execute(NOTE_SEEN[memory.store.tables.dialect], [tenant, arrival, ordered]);
    if (added * DIGEST_LENGTH === digests.length) {
      await ifAllNew?.(queries, arrival + added);
      await writeParts(queries, tenant, parts, added);
    } else if (added > 0) {
      const sql = "SELECT digest FROM learning_seen WHERE tenant = ? AND digest IN (?...) AND arrival = ?";
      const found = await queries.select<{ digest: string }>(sql, [tenant, JSON.parse(ordered), arrival]);
      const unseen = new Set<string | undefined>(found.map((row) => row.digest));
      const firsts = parts
        .flatMap(([sequence, task_id, body]) => eventsOfPart({ sequence, task_id, body }))
        .sort((a, b) => a.sequence - b.sequence)
        .filter(({ sequence }) =>
          unseen.delete(digests.slice(sequence * DIGEST_LENGTH, (sequence + 1) * DIGEST_LENGTH)),
        );
      await writeEvents(queries, tenant, firsts);
    }
    return added;
  });
}

/**
 * The digests as a JSON array, in order of their first two characters: enough for each page of the index to be visited
 * once, and far cheaper than sorting texts.
 */
function nearlySorted(digests: string): string {
  const count = digests.length / DIGEST_LENGTH;
  // Each key holds the two characters, and below them the digest's number.
  const keys = new Float64Array(count);
  for (let index = 0, from = 0; index < count; index += 1, from += DIGEST_LENGTH) {
    keys[index] = (digests.charCodeAt(from) * 128 + digests.charCodeAt(from + 1)) * count + index;
  }
  const source = Buffer.from(digests, "latin1");
  const item = `"${" ".repeat(DIGEST_LENGTH)}",`;
  const list = Buffer.alloc(count * item.length, item);
  let to = 1;
  for (const key of keys.sort()) {
    const from = (key % count) * DIGEST_LENGTH;
    for (let at = 0; at < DIGEST_LENGTH; at += 1) list[to + at] = source[from + at] ?? 0;
    to += item.length;
  }
  return `[${list.toString("latin1", 0, list.length - 1)}]`;
}
