import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { compactValues } from "../../src/store/sqlite/compact-values.js";
import { newSqlite, open } from "../store/databases.js";

const RUNS = 3000;
const VALUES_EACH = 10;

it("frees the pages of pruned values, and leaves no stray copy of those that stay among them", async () => {
  const path = await newSqlite();
  const store = await open(path);
  const { tables } = store;
  const stays = (run: number): boolean => run % 7 === 0 || run > 2000;
  const rows = Array.from({ length: RUNS * VALUES_EACH }, (_, n) => {
    const run = 1 + Math.floor(n / VALUES_EACH);
    return ["acme", run, `${n}`.padStart(32, "v"), (stays(run) ? "<stay>" : "<gone>").repeat(1 + ((n * 37) % 40))];
  });
  await tables.insert("run_values", ["tenant", "run", "ref", "body"], rows);
  await tables.execute("UPDATE run_values SET body = NULL WHERE body LIKE '<gone>%'");

  await compactValues(tables, 1, 2000);
  const left = await tables.select<object>("SELECT * FROM run_values WHERE body IS NOT NULL ORDER BY run, ref");
  expect(left.map((row) => Object.values(row).join()).sort()).toEqual(
    rows.flatMap((row) => (stays(Number(row[1])) ? row.join() : [])).sort(),
  );
  const [{ empty }] = await tables.select<{ empty: number }>("SELECT COUNT(*) - COUNT(body) AS empty FROM run_values");
  expect(empty).toBeLessThan(4200);

  await tables.execute("UPDATE run_values SET body = NULL");
  await store.erase("acme", { runId: "" });
  const files = readdirSync(dirname(path)).map((name) => readFileSync(join(dirname(path), name)));
  expect(files.filter((file) => file.includes("<stay>") || file.includes("<gone>")).length).toBe(0);
});
