import type { EventRow } from "../journal-reader.js";
import { type FormTexts, formIdsIn, type ReadRow, unpackEvents } from "../packing/events.js";
import { all, type InsertTarget, type Work } from "../sql/work.js";
import type { RunKey } from "../store.js";

export const EVENTS: InsertTarget = {
  table: "events",
  columns: ["tenant", "run", "position", "earlier", "owner_epoch", "hash", "body"],
};

/** Those of a `ReadRow`. */
export const EVENT_COLUMNS = "sequence, tenant, position, earlier, owner_epoch AS epoch, hash, body";

export const FORMS: InsertTarget = { table: "event_forms", columns: ["tenant", "id", "body"], skipDuplicates: true };

/** Gives the events of a run's neighbouring rows, from the hash before them. */
export type Unpack = (run: RunKey, rows: readonly ReadRow[], previous?: string) => EventRow[];

/** Reads the forms that these rows need, afresh, so that an audit judges what is stored. */
export function* unpackerFor(rows: readonly ReadRow[]): Work<Unpack> {
  const ids = formIdsIn(rows);
  const byTenant = new Map<string, FormTexts>();
  const sql = "SELECT id, body FROM event_forms WHERE tenant = ? AND id IN (?...)";
  for (const tenant of ids.length === 0 ? [] : new Set(rows.map((row) => row.tenant))) {
    const found = yield* all<{ id: string; body: string }>(sql, tenant, ids);
    byTenant.set(tenant, new Map(found.map(({ id, body }) => [id, body])));
  }
  return (run, ofRun, previous) => unpackEvents(run, ofRun, byTenant.get(run.tenant) ?? new Map(), previous);
}
