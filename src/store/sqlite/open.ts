import { closeSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import Sqlite, { type Database } from "better-sqlite3";
import { messageOf, RumoError } from "../../model/diagnostic.js";
import { migrate, pendingMigrations } from "../migrations/migrate.js";
import { COLUMN_TYPES, type Migration } from "../migrations/migration.js";
import type { Driver } from "../sql/driver.js";
import { notFoundError } from "../sql/errors.js";
import { Connection } from "./connection.js";
import { SqliteDriver } from "./driver.js";
import { codeOf, notRumoError, sqliteError, whenFree } from "./errors.js";

export const IN_MEMORY = ":memory:";

/** "RUMO", in the file's header. */
const APPLICATION_ID = 0x52554d4f;
const OPENING_WAIT_MS = 20;

export async function openSqlite(
  location: string,
  mustExist: boolean,
  migrations: readonly Migration[],
): Promise<Driver> {
  const connection = await connectSqlite(location, mustExist, migrations);
  return new SqliteDriver(connection, connection.database.name);
}

export async function connectSqlite(
  location: string,
  mustExist: boolean,
  migrations: readonly Migration[],
): Promise<Connection> {
  const path = location === IN_MEMORY ? location : resolve(location);
  const database = openFile(path, mustExist);
  try {
    const connection = new Connection(database);
    await whenFree(() => setUp(connection, path, migrations));
    return connection;
  } catch (error) {
    database.close();
    throw sqliteError(error, path);
  }
}

function openFile(path: string, mustExist: boolean): Database {
  try {
    if (path !== IN_MEMORY) ensureFile(path, mustExist);
    return new Sqlite(path, { timeout: OPENING_WAIT_MS, fileMustExist: path !== IN_MEMORY });
  } catch (error) {
    if (error instanceof RumoError || codeOf(error) === "ENOSPC") throw sqliteError(error, path);
    throw new RumoError("invalid", "STORE_UNREADABLE", `The database ${path} cannot be opened: ${messageOf(error)}.`);
  }
}

/** SQLite gives its log the mode of this file. */
function ensureFile(path: string, mustExist: boolean): void {
  // SQLite's binding would open the name without them.
  if (path !== path.trim()) throw new Error("its name ends with a space");
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile()) return;
  if (found !== undefined) throw new Error("it is not a file");
  if (mustExist) throw notFoundError(path);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // Never an existing file: closing one drops the locks that this process's other connections hold on it.
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

function setUp(connection: Connection, path: string, migrations: readonly Migration[]): void {
  const { database } = connection;
  const isCurrent = database.transaction(
    () => !isBlank(database, path) && connection.perform(pendingMigrations(migrations, path)).length === 0,
  )();
  database.pragma("journal_mode = WAL");
  database.pragma("synchronous = FULL");
  // On macOS a plain fsync leaves the data in the drive's cache.
  database.pragma("fullfsync = ON");
  database.pragma("foreign_keys = ON");
  database.pragma("temp_store = MEMORY");
  if (!database.memory) database.pragma("secure_delete = ON");
  if (isCurrent) return;
  const upgrade = database.transaction(() => {
    database.pragma(`application_id = ${APPLICATION_ID}`);
    connection.perform(migrate(migrations, COLUMN_TYPES.sqlite, path));
  });
  upgrade.immediate();
}

/** Refuses another program's database before anything is written to it. */
function isBlank(database: Database, path: string): boolean {
  const id = database.pragma("application_id", { simple: true });
  if (id === APPLICATION_ID) return false;
  if (id !== 0 || database.prepare("SELECT 1 FROM sqlite_schema").get() !== undefined) throw notRumoError(path);
  return true;
}
