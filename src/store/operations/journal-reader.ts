import type { JournalReader, PruningOnRecord, Remains } from "../journal-reader.js";
import type { ReadRow } from "../packing/events.js";
import type { Candidate } from "../pruning.js";
import type { Driver } from "../sql/driver.js";
import { all, first, type Work } from "../sql/work.js";
import type { SqlValue } from "../tables.js";
import { decodeTrail } from "../trail.js";
import { EVENT_COLUMNS, unpackerFor } from "./events.js";
import { LISTED, type RunRow, summaryOf } from "./runs.js";
import { readValues, SECRET_REF } from "./values.js";

const PAGE_RUNS = 64;
const PAGE_EVENTS = 5000;
const PAGE_DOCUMENTS = 32;

type RunQuery = Parameters<JournalReader["runs"]>[0];
type DocumentRow = { tenant: string; ref: string; body: string };

export function journalReaderOn(driver: Driver): JournalReader {
  return {
    async *runs(filter) {
      let after = Number.MIN_SAFE_INTEGER;
      for (;;) {
        const page = await driver.read(() => pageOfRuns(filter, after));
        const last = page.at(-1);
        if (last === undefined) return;
        yield* page;
        after = last.id;
        await nextTurn();
      }
    },
    prunings: (tenant) => driver.read(() => readPrunings(tenant)),
    async *documents(tenant) {
      let after = { tenant: tenant ?? "", ref: "" };
      for (;;) {
        const page = await driver.read(() => pageOfDocuments(after, tenant !== undefined));
        const last = page.at(-1);
        if (last === undefined) return;
        yield* page;
        after = last;
        await nextTurn();
      }
    },
    lastSequence: () =>
      driver.transaction(async (ask) => {
        // PostgreSQL commits out of sequence, so wait for the appends that have drawn a number.
        if (driver.dialect === "postgres") {
          await ask({ kind: "run", sql: "LOCK TABLE events IN SHARE MODE", parameters: [] });
        }
        const row = await ask({ kind: "first", sql: "SELECT MAX(sequence) AS last FROM events", parameters: [] });
        return (row as { last: number | null }).last ?? 0;
      }),
    strayEvents: (tenant) => driver.read(() => countStrayEvents(tenant)),
  };
}

/** SQLite answers at once, so a long scan would otherwise starve the event loop. */
function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

function* pageOfRuns(filter: RunQuery, after: number): Work<Candidate[]> {
  const conditions = new Map<string, SqlValue>([["id > ?", after]]);
  if (filter.tenant !== undefined) conditions.set("tenant = ?", filter.tenant);
  if (filter.since !== undefined) conditions.set("created_at >= ?", filter.since);
  if (filter.until !== undefined) conditions.set("created_at < ?", filter.until);
  // A tenant's pruned runs have an index of their own.
  const both = filter.tenant === undefined ? ["run_id <> ''"] : [LISTED, "pruning IS NOT NULL"];
  const rows: RunRow[] = [];
  for (const kind of filter.withPruned ? both : [LISTED]) {
    const sql = `SELECT * FROM runs WHERE ${[kind, ...conditions.keys()].join(" AND ")} ORDER BY id LIMIT ${PAGE_RUNS}`;
    rows.push(...(yield* all<RunRow>(sql, ...conditions.values())));
  }
  return yield* readWhole(withinPage(rows.sort((a, b) => a.id - b.id).slice(0, PAGE_RUNS)), filter.withValues);
}

export function* readWhole(rows: readonly RunRow[], withValues = false): Work<Candidate[]> {
  if (rows.length === 0) return [];
  const ids = rows.map((row) => row.id);
  const stored = yield* all<ReadRow & { run: number }>(
    `SELECT run, ${EVENT_COLUMNS} FROM events WHERE run IN (?...) ORDER BY run, position`,
    ids,
  );
  const [events, unpack] = [byRun(stored), yield* unpackerFor(stored)];
  const values = byRun(withValues ? yield* readValues(ids) : []);
  const remains = yield* readRemains(rows.filter((row) => row.pruning !== null).map((row) => row.id));
  return rows.map((row) => ({
    id: row.id,
    summary: summaryOf(row),
    head: { position: row.position, hash: row.hash },
    erased: row.erased !== 0,
    secret: values.get(row.id)?.find((value) => value.ref === SECRET_REF)?.body,
    events: unpack({ tenant: row.tenant, runId: row.run_id }, events.get(row.id) ?? []),
    values: values.get(row.id)?.filter((value) => value.ref !== SECRET_REF) ?? [],
    pruned: remains.get(row.id),
  }));
}

function* readRemains(ids: readonly number[]): Work<Map<number, Remains>> {
  if (ids.length === 0) return new Map();
  const rows = yield* all<{ id: number; trail: string | null; ended_before: number | null }>(
    `SELECT runs.id, trail, ended_before FROM runs LEFT JOIN pruned_runs ON pruned_runs.run = runs.id
      LEFT JOIN prunings ON prunings.id = runs.pruning AND prunings.tenant = runs.tenant WHERE runs.id IN (?...)`,
    ids,
  );
  return new Map(
    rows.map((row) => [row.id, { trail: decodeTrail(row.trail ?? ""), endedBefore: row.ended_before ?? undefined }]),
  );
}

function readPrunings(tenant: string | undefined): Work<PruningOnRecord[]> {
  const [scope, given] = tenant === undefined ? ["1 = 1", []] : ["tenant = ?", [tenant, tenant]];
  return all<PruningOnRecord>(
    `SELECT id, tenant, pruned_at AS "at", pruned_by AS "by", ended_before AS "endedBefore", runs,
      COALESCE(tombstones, 0) AS tombstones FROM prunings LEFT JOIN (
        SELECT pruning, COUNT(*) AS tombstones FROM runs WHERE pruning IS NOT NULL AND ${scope} GROUP BY pruning
      ) counted ON counted.pruning = prunings.id WHERE ${scope} ORDER BY id`,
    ...given,
  );
}

export function withinPage(rows: readonly RunRow[]): RunRow[] {
  const page: RunRow[] = [];
  let events = 0;
  for (const row of rows) {
    page.push(row);
    events += row.position;
    if (events >= PAGE_EVENTS) break;
  }
  return page;
}

function byRun<Row extends { run: number }>(rows: readonly Row[]): Map<number, Row[]> {
  const groups = new Map<number, Row[]>();
  for (const row of rows) {
    const group = groups.get(row.run);
    if (group === undefined) groups.set(row.run, [row]);
    else group.push(row);
  }
  return groups;
}

function pageOfDocuments(after: { tenant: string; ref: string }, oneTenant: boolean): Work<DocumentRow[]> {
  const condition = oneTenant ? "tenant = ? AND ref > ?" : "(tenant, ref) > (?, ?)";
  const sql = `SELECT tenant, ref, body FROM documents WHERE ${condition} ORDER BY tenant, ref LIMIT ${PAGE_DOCUMENTS}`;
  return all<DocumentRow>(sql, after.tenant, after.ref);
}

function* countStrayEvents(tenant: string | undefined): Work<number> {
  const sql =
    "SELECT COALESCE(SUM(earlier + 1), 0) AS count FROM events WHERE NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = events.run)";
  const row = yield* tenant === undefined
    ? first<{ count: number }>(sql)
    : first<{ count: number }>(`${sql} AND tenant = ?`, tenant);
  return row?.count ?? 0;
}
