import type { JournalEvent, ValueRef } from "../../model/events.js";
import { SLICE } from "../../runtime/items/sizes.js";
import { secretIn } from "../packing/values.js";
import { runPruned } from "../pruning.js";
import type { Clock } from "../sql/driver.js";
import { all, first, type Work } from "../sql/work.js";
import type { RunKey, RunRecord, StoredRun } from "../store.js";
import type { OpenedStore } from "./opened-store.js";
import { checkedEvents, findRun, type RunRow, recordOf, wholeRun } from "./runs.js";
import { SECRET_REF, type ValueRow, valuesInRow } from "./values.js";

/** Of events, and of values. */
const ROWS_IN_PAGE = 2 * SLICE;
const BYTES_IN_PAGE = 256 * 1024;

const WITH_SIZE = `SELECT runs.*, (SELECT 1 FROM run_values WHERE run = runs.id LIMIT 1 OFFSET ${ROWS_IN_PAGE}) AS has_many_values
  FROM runs WHERE tenant = ? AND run_id = ? AND pruning IS NULL`;
const EVENT_SIZES = `SELECT position, octet_length(body) AS bytes FROM events WHERE run = ? AND position > ?
  ORDER BY position LIMIT ${ROWS_IN_PAGE}`;
const NEXT_VALUES = `SELECT tenant, run, ref, body FROM run_values
  WHERE run = (SELECT id FROM runs WHERE tenant = ? AND run_id = ?) AND ref >= ? AND body IS NOT NULL
  ORDER BY ref LIMIT ${ROWS_IN_PAGE}`;

export function* readRecord(opened: OpenedStore, clock: Clock, run: RunKey): Work<RunRecord | undefined> {
  const row = yield* findRun(run);
  return row === undefined || row.pruning !== null ? undefined : yield* withSecret(opened, clock, row);
}

export function* loadIfShort(opened: OpenedStore, clock: Clock, run: RunKey): Work<StoredRun | RunRecord | undefined> {
  const row = yield* first<RunRow & { has_many_values: 1 | null }>(WITH_SIZE, run.tenant, run.runId);
  if (row === undefined) return undefined;
  return yield* (row.position > ROWS_IN_PAGE || row.has_many_values ? withSecret : wholeRun)(opened, clock, row);
}

function* withSecret(opened: OpenedStore, clock: Clock, row: RunRow): Work<RunRecord> {
  const sql = "SELECT body FROM run_values WHERE run = ? AND ref = ? AND body IS NOT NULL";
  const stored = yield* first<{ body: string }>(sql, row.id, SECRET_REF);
  return recordOf(opened, clock, row, stored && secretIn(stored.body));
}

export function* pageOfEvents(run: RunKey, afterPosition: number): Work<JournalEvent[]> {
  const row = yield* findRun(run);
  if (row !== undefined && row.pruning !== null) throw runPruned(run.runId);
  if (row === undefined || afterPosition >= row.position) return [];
  let upTo: number | undefined;
  let room = BYTES_IN_PAGE;
  for (const { position, bytes } of yield* all<{ position: number; bytes: number }>(
    EVENT_SIZES,
    row.id,
    afterPosition,
  )) {
    if (room > 0) upTo = position;
    room -= bytes;
  }
  return yield* checkedEvents(row, afterPosition, upTo);
}

export function* pageOfValues({ tenant, runId }: RunKey, after: ValueRef): Work<[ValueRef, string][]> {
  const rows = yield* all<ValueRow>(NEXT_VALUES, tenant, runId, after);
  return rows
    .flatMap(valuesInRow)
    .filter(({ ref }) => ref !== after)
    .map(({ ref, body }) => [ref, body]);
}
