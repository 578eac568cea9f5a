import type { Database } from "better-sqlite3";
import { RumoError } from "../model/diagnostic.js";
import { sha256 } from "../model/digest.js";
import { MIGRATIONS } from "./migrations/list.js";
import type { Migration } from "./migrations/migration.js";
import { DEFAULT_LEASE_MS, isPostgresUrl } from "./open.js";
import { hasDied } from "./owner.js";
import { tablesOn } from "./sql/tables.js";
import { sqliteError } from "./sqlite/errors.js";
import type { Queries, SqlValue } from "./tables.js";

const PAGE_ROWS = 500;

export interface CopyReport {
  /** Rows copied and read back, by table. */
  tables: Record<string, number>;
}

/**
 * Copies one moment of a SQLite store into an empty PostgreSQL one, and reads every row back before
 * it commits. If anything fails, the target stays empty.
 */
export async function copyStore(
  from: string,
  to: string,
  migrations: readonly Migration[] = MIGRATIONS,
): Promise<CopyReport> {
  if (isPostgresUrl(from) || !isPostgresUrl(to)) {
    throw new RumoError("invalid", "INVALID_DATABASE", "A store is copied from a SQLite file to a postgres:// URL.");
  }
  const [{ connectSqlite }, { openPostgres }] = await Promise.all([
    import("./sqlite/open.js"),
    import("./postgres/open.js"),
  ]);
  const { database: source } = await connectSqlite(from, true, migrations);
  try {
    source.exec("BEGIN");
    refuseIfInUse(source);
    const target = await openPostgres(to, { mustExist: false, leaseMs: DEFAULT_LEASE_MS }, migrations);
    return await tablesOn(target)
      .transaction((queries) => copyTables(source, queries))
      .finally(() => target.close());
  } catch (error) {
    throw sqliteError(error, source.name);
  } finally {
    source.close();
  }
}

/** The copy would send again whatever such a run goes on to write. */
function refuseIfInUse(source: Database): void {
  const sql = "SELECT DISTINCT owner FROM runs WHERE owner IS NOT NULL AND lease_until > ?";
  const owners = source.prepare<[number], string>(sql).pluck().all(Date.now());
  if (owners.some((owner) => !hasDied(owner))) {
    throw new RumoError(
      "conflict",
      "STORE_IN_USE",
      `A process is driving runs in ${source.name}. Stop it before copying.`,
    );
  }
}

async function copyTables(source: Database, target: Queries): Promise<CopyReport> {
  // In the order of their creation, so that a row comes after those that it refers to.
  const sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY rowid";
  const names = source
    .prepare<[], string>(sql)
    .pluck()
    .all()
    .filter((name) => name !== "migrations");
  for (const name of names) {
    await target.execute(`LOCK TABLE ${quoted(name)} IN EXCLUSIVE MODE`);
    if ((await target.select(`SELECT 1 FROM ${quoted(name)} LIMIT 1`)).length > 0) {
      throw new RumoError(
        "conflict",
        "STORE_NOT_EMPTY",
        `The target already has rows in "${name}". Nothing was copied.`,
      );
    }
  }
  const tables: Record<string, number> = {};
  for (const name of names) tables[name] = await copyTable(source, target, name);
  return { tables };
}

async function copyTable(source: Database, target: Queries, table: string): Promise<number> {
  const reading = source.prepare<[], SqlValue[]>(`SELECT * FROM ${quoted(table)}`).raw();
  const columns = reading.columns().map((column) => column.name);
  const sent = new Tally();
  let page: SqlValue[][] = [];
  for (const row of reading.iterate()) {
    sent.add(row);
    page.push(row);
    if (page.length < PAGE_ROWS) continue;
    await target.insert(table, columns, page);
    page = [];
  }
  await target.insert(table, columns, page);

  const stored = await readBack(target, table, columns);
  if (stored.rows !== sent.rows || stored.sum !== sent.sum) {
    throw new RumoError(
      "conflict",
      "COPY_MISMATCH",
      `"${table}" did not read back as it was sent. Nothing was copied.`,
    );
  }
  await continueSerials(target, table);
  await target.execute(`ANALYZE ${table}`);
  return sent.rows;
}

async function readBack(target: Queries, table: string, columns: readonly string[]): Promise<Tally> {
  const tally = new Tally();
  await target.execute(`DECLARE copied NO SCROLL CURSOR FOR SELECT * FROM ${table}`);
  for (;;) {
    const rows = await target.select<Record<string, SqlValue>>(`FETCH ${PAGE_ROWS} FROM copied`);
    if (rows.length === 0) break;
    for (const row of rows) tally.add(columns.map((column) => row[column]));
  }
  await target.execute("CLOSE copied");
  return tally;
}

async function continueSerials(target: Queries, table: string): Promise<void> {
  const sql = "SELECT attname AS name FROM pg_attribute WHERE attrelid = to_regclass(?) AND attidentity <> ''";
  for (const { name } of await target.select<{ name: string }>(sql, [table])) {
    const next = `SELECT setval(pg_get_serial_sequence(?, ?), COALESCE(MAX(${name}), 0) + 1, false) FROM ${table}`;
    await target.select(next, [table, name]);
  }
}

function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A digest of rows that does not depend on their order. */
class Tally {
  rows = 0;
  sum = 0n;

  add(row: readonly unknown[]): void {
    this.rows += 1;
    this.sum += BigInt(`0x${sha256(JSON.stringify(row))}`);
  }
}
