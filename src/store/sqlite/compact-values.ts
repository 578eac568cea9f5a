import { VALUES } from "../operations/values.js";
import type { Queries, SqlValue, Tables } from "../tables.js";

/** Rows in one transaction. */
const WINDOW = 8192;
/** More rows than three pages hold. Deleting a row can move those of its own page and of two beside it. */
const MARGIN = 1024;
const MOST_MOVED_BYTES = 16 * 1024 * 1024;

/**
 * Frees the pages of `run_values` that these runs' emptied rows lie in. Deleting them outright would move their
 * neighbours, and leave copies of other runs' values that no erasure could reach. So where a stretch of the table is
 * mostly empty, its remaining values are overwritten there and appended anew, and only then is it deleted.
 */
export async function compactValues(tables: Tables, firstRun: number, lastRun: number): Promise<void> {
  const [rows] = await tables.select<{ first: number | null; last: number }>(
    "SELECT MIN(rowid) AS first, MAX(rowid) AS last FROM run_values WHERE run BETWEEN ? AND ?",
    [firstRun, lastRun],
  );
  if (rows === undefined || rows.first === null) return;
  // From a little before, to take in what the last time had to leave.
  const [start] = await tables.select<{ id: number }>(
    `SELECT rowid AS id FROM run_values WHERE rowid < ? ORDER BY rowid DESC LIMIT 1 OFFSET ${WINDOW}`,
    [rows.first],
  );
  let after = start?.id ?? 0;
  while (after < rows.last) after = await tables.transaction((queries) => compactWindow(queries, after));
}

/** Returns the row after which to go on. */
async function compactWindow(queries: Queries, after: number): Promise<number> {
  const rows = await queries.select<{ id: number; bytes: number | null }>(
    `SELECT rowid AS id, octet_length(body) AS bytes FROM run_values WHERE rowid > ? ORDER BY rowid LIMIT ${WINDOW}`,
    [after],
  );
  const isLast = rows.length < WINDOW;
  const end = rows.at(-1)?.id ?? after;
  const inner = rows.slice(after === 0 ? 0 : MARGIN, isLast ? undefined : -MARGIN);
  const [first, last] = [inner[0], inner.at(-1)];
  const sizes = rows.flatMap(({ bytes }) => bytes ?? []);
  const isWorthIt = sizes.length <= rows.length / 2 && sizes.reduce((sum, bytes) => sum + bytes, 0) <= MOST_MOVED_BYTES;
  if (first === undefined || last === undefined || !isWorthIt) return isLast ? Number.POSITIVE_INFINITY : end;

  const held = "rowid > ? AND rowid <= ? AND body IS NOT NULL";
  const moved = await queries.select<Record<string, SqlValue>>(
    `SELECT ${VALUES.columns.join(", ")} FROM run_values WHERE ${held}`,
    [after, end],
  );
  // A row in a margin stays, so it gives up its key. It only shrinks, which moves nothing.
  await queries.execute(`UPDATE run_values SET body = NULL, ref = rowid WHERE ${held}`, [after, end]);
  await queries.execute("DELETE FROM run_values WHERE rowid BETWEEN ? AND ?", [first.id, last.id]);
  await queries.insert(VALUES.table, VALUES.columns, moved.map(Object.values));
  return isLast ? Number.POSITIVE_INFINITY : after;
}
