import type { EventRow, JournalReader, UncheckedRun } from "../journal-reader.js";
import type { Driver } from "../sql/driver.js";
import { all, first, type Work } from "../sql/work.js";
import type { SqlValue } from "../tables.js";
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
        if (page === undefined) return;
        yield* page.runs;
        after = page.last;
        await nextTurn();
      }
    },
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

function* pageOfRuns(filter: RunQuery, after: number): Work<{ runs: UncheckedRun[]; last: number } | undefined> {
  const conditions = new Map<string, SqlValue>([["id > ?", after]]);
  if (filter.tenant !== undefined) conditions.set("tenant = ?", filter.tenant);
  if (filter.since !== undefined) conditions.set("created_at >= ?", filter.since);
  if (filter.until !== undefined) conditions.set("created_at < ?", filter.until);
  const sql = `SELECT * FROM runs WHERE ${[LISTED, ...conditions.keys()].join(" AND ")} ORDER BY id LIMIT ${PAGE_RUNS}`;
  const rows = withinPage(yield* all<RunRow>(sql, ...conditions.values()));
  const ids = rows.map((row) => row.id);
  const last = ids.at(-1);
  if (last === undefined) return undefined;

  const events = byRun(
    yield* all<EventRow & { run: number }>("SELECT * FROM events WHERE run IN (?...) ORDER BY run, position", ids),
  );
  const values = byRun(filter.withValues ? yield* readValues(ids) : []);
  const runs = rows.map((row) => ({
    summary: summaryOf(row),
    head: { position: row.position, hash: row.hash },
    erased: row.erased !== 0,
    secret: values.get(row.id)?.find((value) => value.ref === SECRET_REF)?.body,
    events: events.get(row.id) ?? [],
    values: values.get(row.id)?.filter((value) => value.ref !== SECRET_REF) ?? [],
  }));
  return { runs, last };
}

function withinPage(rows: readonly RunRow[]): RunRow[] {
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
  const sql = "SELECT COUNT(*) AS count FROM events WHERE NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = events.run)";
  const row = yield* tenant === undefined
    ? first<{ count: number }>(sql)
    : first<{ count: number }>(`${sql} AND tenant = ?`, tenant);
  return row?.count ?? 0;
}
