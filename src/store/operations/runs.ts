import { RumoError } from "../../model/diagnostic.js";
import { sha256 } from "../../model/digest.js";
import type { DocumentRef, JournalEvent } from "../../model/events.js";
import type { Health, RunStatus, RunSummary } from "../../model/run.js";
import { chainBreaks, EMPTY_HEAD } from "../chain.js";
import type { ReadRow } from "../packing/events.js";
import { runPruned } from "../pruning.js";
import type { Clock } from "../sql/driver.js";
import { all, first, type Work } from "../sql/work.js";
import type { RunFilter, RunKey, RunRecord, StoredRun } from "../store.js";
import type { SqlValue } from "../tables.js";
import { EVENT_COLUMNS, unpackerFor } from "./events.js";
import { isOwned, type Ownership } from "./liveness.js";
import type { OpenedStore } from "./opened-store.js";
import { readValues, SECRET_REF } from "./values.js";

export const DEFAULT_PAGE = 50;
export const MAX_PAGE = 1000;

/** True of every run that is not pruned. It opens the indexes by tenant, status, requester and goal to a query. */
export const LISTED = "run_id <> '' AND pruning IS NULL";

/** From the last row that ends at or before a position, whose hash the rest follow from. */
const EVENTS_FROM = `SELECT ${EVENT_COLUMNS} FROM events WHERE run = ?
  AND position >= (SELECT COALESCE(MAX(position), 0) FROM events WHERE run = ? AND position <= ?)
  AND position <= ? ORDER BY position`;

export interface RunRow extends Ownership {
  id: number;
  tenant: string;
  run_id: string;
  requester: string;
  goal_id: string | null;
  request_digest: string | null;
  erased: number;
  status: RunStatus;
  health: Health;
  replans: number;
  created_at: number;
  updated_at: number;
  position: number;
  hash: string;
  epoch: number;
  wake_at: number | null;
  requests: number;
  tool: string | null;
  lane: string | null;
  series: string | null;
  ordinal: number | null;
  family: string | null;
  amended_to: string | null;
  told_at: number | null;
  receipt: string | null;
  struck: number;
  deaths: number;
  /** The id of the pruning that has removed it. */
  pruning: number | null;
}

export function findRun(run: RunKey): Work<RunRow | undefined> {
  return first<RunRow>("SELECT * FROM runs WHERE tenant = ? AND run_id = ?", run.tenant, run.runId);
}

export function* runningAmong(tenant: string, runIds: readonly string[]): Work<Set<string>> {
  const sql = "SELECT run_id, status FROM runs WHERE tenant = ? AND run_id IN (?...)";
  const rows = yield* all<Pick<RunRow, "run_id" | "status">>(sql, tenant, runIds);
  return new Set(rows.filter((row) => row.status === "RUNNING").map((row) => row.run_id));
}

export function summaryOf(row: RunRow): RunSummary {
  return {
    runId: row.run_id,
    tenant: row.tenant,
    user: row.requester,
    ...(row.goal_id === null ? {} : { goalId: row.goal_id }),
    status: row.status,
    health: row.health,
    replans: row.replans,
    createdAt: timeText(row.created_at),
    updatedAt: timeText(row.updated_at),
  };
}

/** A damaged time gives no text, so that an audit can still reach the row and report it. */
function timeText(time: number): string {
  return new Date(time).toJSON() ?? "";
}

export function* loadRun(opened: OpenedStore, clock: Clock, run: RunKey): Work<StoredRun | undefined> {
  const row = yield* findRun(run);
  return row === undefined || row.pruning !== null ? undefined : yield* wholeRun(opened, clock, row);
}

export function* wholeRun(opened: OpenedStore, clock: Clock, row: RunRow): Work<StoredRun> {
  const events = yield* checkedEvents(row, 0);
  const values = new Map((yield* readValues([row.id])).map((value) => [value.ref, value.body]));
  const secret = values.get(SECRET_REF);
  values.delete(SECRET_REF);
  return Object.assign(recordOf(opened, clock, row, secret), { events, values });
}

export function recordOf(opened: OpenedStore, clock: Clock, row: RunRow, secret: string | undefined): RunRecord {
  const owned = isOwned(opened, clock, row);
  if (secret === undefined && row.erased === 0) throw corrupt(`The secret of run ${row.run_id} is missing.`);
  return {
    summary: summaryOf(row),
    head: { position: row.position, hash: row.hash },
    ...(secret === undefined ? {} : { secret }),
    ...(row.request_digest === null ? {} : { requestDigest: row.request_digest }),
    ...(row.tool === null ? {} : { tool: row.tool }),
    owned,
    deaths: row.deaths + (row.owner === null || owned ? 0 : 1),
    ...(row.wake_at === null ? {} : { wakeAt: row.wake_at }),
  };
}

export function* readEvents(run: RunKey, afterPosition: number): Work<JournalEvent[]> {
  const row = yield* findRun(run);
  if (row !== undefined && row.pruning !== null) throw runPruned(run.runId);
  if (row === undefined || !(afterPosition < row.position)) return [];
  return yield* checkedEvents(row, Math.max(0, Math.floor(afterPosition)));
}

/** With `upTo`, the position at which a row ends, it stops there. */
export function* checkedEvents(
  run: RunRow,
  afterPosition: number,
  upTo = Number.MAX_SAFE_INTEGER,
): Work<JournalEvent[]> {
  const key = { tenant: run.tenant, runId: run.run_id };
  const rows = yield* all<ReadRow>(EVENTS_FROM, run.id, run.id, afterPosition, upTo);
  const from = (rows[0] && rows[0].position <= afterPosition && rows.shift()) || EMPTY_HEAD;
  const events = (yield* unpackerFor(rows))(key, rows, from.hash);
  const [broken] = chainBreaks(key, events, (upTo < run.position && rows.at(-1)) || run, from);
  if (broken !== undefined) throw corrupt(`The journal of run ${run.run_id} is corrupt. ${broken.message}`);
  return events
    .filter(({ position }) => position > afterPosition)
    .map(({ position, epoch, hash, body }) => Object.assign(JSON.parse(body), { position, epoch, hash }));
}

export function* readDocuments(tenant: string, refs: readonly DocumentRef[]): Work<Map<DocumentRef, string>> {
  const rows = yield* all<{ ref: string; body: string }>(
    "SELECT ref, body FROM documents WHERE tenant = ? AND ref IN (?...)",
    tenant,
    refs,
  );
  const altered = rows.find((row) => sha256(row.body) !== row.ref);
  if (altered !== undefined) throw corrupt(`The stored document ${altered.ref} does not match its digest.`);
  return new Map(rows.map((row) => [row.ref, row.body]));
}

export function* findByKey(tenant: string, key: string): Work<string | undefined> {
  const sql = "SELECT run_id FROM runs WHERE tenant = ? AND start_key = ?";
  return (yield* first<{ run_id: string }>(sql, tenant, sha256(key)))?.run_id;
}

/** The cursor is the id of a page's last run, which tells a tenant nothing about the others. */
export function* listRuns(tenant: string, filter: RunFilter): Work<{ runs: RunSummary[]; next?: string }> {
  const wanted = filter.limit ?? DEFAULT_PAGE;
  if (!Number.isInteger(wanted) || wanted < 1) {
    throw new RumoError("invalid", "INVALID_LIMIT", "The limit must be a whole number above zero.");
  }
  const limit = Math.min(wanted, MAX_PAGE);
  const conditions = new Map<string, SqlValue>([["tenant = ?", tenant]]);
  if (filter.status !== undefined) conditions.set("status = ?", filter.status);
  if (filter.goalId !== undefined) conditions.set("goal_id = ?", filter.goalId);
  if (filter.user !== undefined) conditions.set("requester = ?", filter.user);
  if (filter.cursor !== undefined) {
    const last = yield* findRun({ tenant, runId: filter.cursor });
    if (last === undefined) throw new RumoError("invalid", "INVALID_CURSOR", "The cursor is not from an earlier page.");
    conditions.set("id < ?", last.id);
  }
  const sql = `SELECT * FROM runs WHERE ${[LISTED, "unplanned = 0", ...conditions.keys()].join(" AND ")} ORDER BY id DESC LIMIT ?`;
  const rows = yield* all<RunRow>(sql, ...conditions.values(), limit + 1);
  const runs = rows.slice(0, limit).map(summaryOf);
  return rows.length > limit ? { runs, next: runs.at(-1)?.runId } : { runs };
}

function corrupt(message: string): RumoError {
  return new RumoError("conflict", "JOURNAL_CORRUPT", message);
}
