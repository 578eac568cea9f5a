import { RumoError } from "../../model/diagnostic.js";
import { all, run, type Work } from "../sql/work.js";
import type { ColumnTypes, Migration } from "./migration.js";

/** Refuses a database that has had a migration which this version does not know. */
export function* pendingMigrations(known: readonly Migration[], place: string): Work<Migration[]> {
  const applied = (yield* all<{ name: string }>("SELECT name FROM migrations")).map((row) => row.name);
  const unknown = applied.find((name) => !known.some((migration) => migration.name === name));
  if (unknown !== undefined) {
    const message = `The database ${place} is in a newer format ("${unknown}") than this version of Rumo reads. Upgrade Rumo.`;
    throw new RumoError("invalid", "STORE_TOO_NEW", message);
  }
  return known.filter((migration) => !applied.includes(migration.name));
}

/** The caller keeps other processes out, and makes it one transaction. */
export function* migrate(known: readonly Migration[], types: ColumnTypes, place: string): Work<void> {
  yield* run(`CREATE TABLE IF NOT EXISTS migrations (name ${types.text} PRIMARY KEY, applied_at BIGINT NOT NULL)`);
  for (const migration of yield* pendingMigrations(known, place)) {
    for (const statement of migration.statements(types)) yield* run(statement);
    yield* run("INSERT INTO migrations (name, applied_at) VALUES (?, ?)", migration.name, Date.now());
  }
}
