import { decodeValue } from "../../../../src/model/codec.js";
import { MIGRATIONS } from "../../../../src/store/migrations/list.js";
import { type ValueRow, valuesInRow } from "../../../../src/store/operations/values.js";
import { newOwner } from "../../../../src/store/owner.js";
import { SqlStore } from "../../../../src/store/sql-store.js";
import type { Connection } from "../../../../src/store/sqlite/connection.js";
import { SqliteDriver } from "../../../../src/store/sqlite/driver.js";
import { connectSqlite, IN_MEMORY } from "../../../../src/store/sqlite/open.js";
import type { Store } from "../../../../src/store/store.js";

const LEASE_MS = 2000;

let only: Database | undefined;

/**
 * The SQLite database that the nodes share. Each process has its own store, commit queue and identity. They take
 * turns on one connection, in memory: only one task runs at a time and no transaction outlasts its task, so a file
 * would show them nothing different, and opening one for each would cost more than a history does.
 */
export class Database {
  private readonly reset: string;

  /** It holds what a new database does. */
  static async blank(): Promise<Database> {
    only ??= new Database(await connectSqlite(IN_MEMORY, false, MIGRATIONS));
    only.connection.rollBack();
    only.connection.database.exec(only.reset);
    return only;
  }

  private constructor(private readonly connection: Connection) {
    const { database } = connection;
    const tables = database.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    for (const table of tables) database.exec(`CREATE TEMP TABLE blank_${table} AS SELECT * FROM ${table}`);
    const refill = tables.map((table) => `DELETE FROM ${table}; INSERT INTO ${table} SELECT * FROM blank_${table};`);
    this.reset = `PRAGMA foreign_keys = OFF; ${refill.join("\n")} PRAGMA foreign_keys = ON;`;
    // A node that stops in good order closes its store, and the other goes on.
    database.close = () => database;
  }

  /** A value that a run has stored. */
  valueOf(ref: string): unknown {
    const sql = "SELECT * FROM run_values WHERE ref IN (?, '')";
    const rows = this.connection.database.prepare<[string], ValueRow>(sql).all(ref).flatMap(valuesInRow);
    return decodeValue(rows.find((row) => row.ref === ref)?.body ?? "");
  }

  openStore(): Store {
    // As from another machine: a simulated crash leaves this process alive, so only a lease may tell of it.
    const owner = { id: `elsewhere-${newOwner(LEASE_MS).id}`, leaseMs: LEASE_MS };
    return new SqlStore(new SqliteDriver(this.connection, IN_MEMORY), owner);
  }
}
