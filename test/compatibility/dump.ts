// Prints the SQL of a small store in today's format. When a release changes the format, keep its dump in stores/:
//   npx tsx test/compatibility/dump.ts > test/compatibility/stores/NAME.sql
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import { createRumo } from "../../src/index.js";
import { CATALOG } from "./catalog.js";

const folder = mkdtempSync(join(tmpdir(), "rumo-dump-"));
const db = join(folder, "rumo.db");
const CENTURY_MS = 100 * 365 * 86_400_000;

// A snapshot names the folder in which its commands run.
process.chdir("/");
const rumo = await createRumo({ catalog: { ...CATALOG, limits: { confirmationTtlMs: CENTURY_MS } }, db });
await rumo.run("buy", { input: { sku: "done" }, yes: true, key: "first" });
await rumo.run("buy", { input: { sku: "waiting" } });
await rumo.agents.register({ runId: "w1", cwd: "work", files: ["a.ts"], state: "completed" }, { apply: true });
await rumo.learn.report();
await rumo.close();

const database = new Database(db, { readonly: true });
const objects = database
  .prepare(
    "SELECT type, name, sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite_%' ORDER BY rowid",
  )
  .all() as { type: string; name: string; sql: string }[];
console.log(`PRAGMA application_id = ${database.pragma("application_id", { simple: true })};`);
for (const { type, name, sql } of objects) {
  console.log(`${sql};`);
  if (type !== "table") continue;
  const columns = (database.pragma(`table_info(${name})`) as { name: string }[]).map(
    (column) => `quote("${column.name}")`,
  );
  const rows = database
    .prepare(`SELECT ${columns.join(" || ', ' || ")} FROM ${name}`)
    .pluck()
    .all();
  for (const row of rows) console.log(`INSERT INTO ${name} VALUES (${row});`);
}
database.close();
rmSync(folder, { recursive: true });
