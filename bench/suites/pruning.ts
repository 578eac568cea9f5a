// How much of a SQLite store pruning frees, and what it and the lists cost. Every hundredth run still waits.
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRumo } from "../../dist/index.js";

// The project's own, since the copy among the peers is not compiled.
const Sqlite = createRequire(new URL("../../package.json", import.meta.url))("better-sqlite3");

const RUNS = 10_000;
const AT_ONCE = 100;
const record = ({ id }: Record<string, unknown>): object => ({ id, text: "x".repeat(500) });
const catalog = {
  capabilities: [
    { id: "look", effect: "read" as const, requires: ["id"], provides: ["order"], run: record },
    ...["pay", "wire"].map((id) => ({ id, requires: ["id", "order"], provides: [`${id}d`], run: record })),
  ],
  goals: ["pay", "wire"].map((id) => ({ id, inputs: ["id"], achieve: [`${id}d`] })),
  policies: [
    { text: 'permit (principal, action, resource); @confirm permit (principal, action == Action::"wire", resource);' },
  ],
};

function bytesInUse(path: string): number {
  const database = new Sqlite(path);
  const figure = (name: string): number => database.pragma(name, { simple: true }) as number;
  const bytes = (figure("page_count") - figure("freelist_count")) * figure("page_size");
  database.close();
  return bytes;
}

async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const folder = mkdtempSync(join(tmpdir(), "rumo-bench-"));
const db = join(folder, "rumo.db");
const rumo = await createRumo({ db, catalog });
const measure = async (): Promise<object> => ({
  "bytes a run": Math.round(bytesInUse(db) / RUNS),
  "verify, ms": Math.round(await millisecondsOf(() => rumo.auditVerify())),
  "a page of runs, ms": (await millisecondsOf(() => rumo.runs())).toFixed(1),
});

const running = await millisecondsOf(async () => {
  for (let id = 0; id < RUNS; id += AT_ONCE) {
    const start = (n: number) => rumo.run(n === 0 ? "wire" : "pay", { input: { id: id + n }, key: `${id + n}` });
    await Promise.all(Array.from({ length: AT_ONCE }, (_, n) => start(n)));
  }
});
const [before, bytesBefore] = [await measure(), bytesInUse(db)];
const pruning = await millisecondsOf(() => rumo.prune({ olderThanMs: 0 }));
console.table({ before, after: await measure() });
console.log(`Pruning freed ${Math.round(100 * (1 - bytesInUse(db) / bytesBefore))}% of the pages in use.`);
console.log(`It took ${(pruning / running).toFixed(2)}× as long as making the runs.`);
await rumo.close();
rmSync(folder, { recursive: true });
