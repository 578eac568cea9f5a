// Replay's speed and memory. Each payment is by another user, so a total for each user has a key for every write.
// RUMO_BENCH_DECISIONS sets how many there are.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type CatalogDefinition, createRumo } from "../../dist/index.js";
import type { RunEvent } from "../../dist/model/events.js";
import { openStore } from "../../dist/store/open.js";
import type { Append, StoredRun } from "../../dist/store/store.js";

const DECISIONS = Number(process.env.RUMO_BENCH_DECISIONS ?? 200_000);
const FIRST_AT = Date.parse("2026-01-05");
const APART_MS = 50;
const PERMIT = "permit (principal, action, resource);";
const WEEKLY = { of: ["pay"], sum: "facts.input.cents", period: "week" } as const;

const TRIED: Record<string, CatalogDefinition> = {
  "its own": { policies: [{ text: PERMIT }] },
  "two new totals, over which every write asks": {
    tools: { pay: {} },
    totals: [
      { id: "each", by: "principal.user", ...WEEKLY },
      { id: "all", ...WEEKLY },
    ],
    policies: [
      {
        text: `${PERMIT} @confirm permit (principal, action == Action::"pay", resource) when { context.totals.each > 1 };`,
      },
    ],
  },
};

/** One real call of a governed tool, and copies of it at later times. */
async function fill(db: string): Promise<void> {
  const rumo = await createRumo({ db, catalog: TRIED["its own"] });
  await rumo.governFunction("pay", () => "paid")({ cents: 900 });
  const runId = (await rumo.runs()).runs[0]?.runId ?? "";
  await rumo.close();
  const store = await openStore(db);
  const sample = (await store.load({ tenant: "default", runId })) as StoredRun;
  for (let n = 0; n < DECISIONS; n += 1000) {
    const numbers = Array.from({ length: Math.min(1000, DECISIONS - n) }, (_, offset) => n + offset);
    await Promise.all(numbers.map((each) => store.append(copyOf(sample, each))));
  }
  await store.close();
}

function copyOf({ events, values, secret = "", summary }: StoredRun, n: number): Append {
  const own = { at: FIRST_AT + n * APART_MS, position: undefined, epoch: undefined, hash: undefined };
  const principal = { tenant: "default", user: `u${n}`, roles: [] };
  return {
    lease: { tenant: principal.tenant, runId: `r${String(n).padStart(9, "0")}`, epoch: 1 },
    create: { user: principal.user, goalId: summary.goalId, secret },
    events: events.map((event): RunEvent => ({ ...event, ...own, ...("principal" in event && { principal }) })),
    ...{ after: { position: 0, hash: "" }, values: [...values], documents: [], summary, release: {} },
  };
}

/** In a process of its own, whose peak memory counts SQLite's and Cedar's too. */
async function replayOnce(db: string, name: string, count: number): Promise<void> {
  const rumo = await createRumo({ db, catalog: TRIED[name] });
  let heapMb = 0;
  const sampling = setInterval(() => {
    globalThis.gc?.();
    heapMb = Math.max(heapMb, Math.round(process.memoryUsage().heapUsed / 2 ** 20));
  }, 1000);
  const start = performance.now();
  const { judged, changed, omitted } = await rumo.replay({ until: FIRST_AT + count * APART_MS });
  const rate = Math.round((judged * 1000) / (performance.now() - start));
  clearInterval(sampling);
  const peakMb = Math.round(process.resourceUsage().maxRSS / 1024);
  console.log(JSON.stringify({ judged, changed: changed.length + omitted, rate, heapMb, peakMb }));
  await rumo.close();
}

async function measure(db: string): Promise<void> {
  await fill(db);
  console.log(
    "| Catalog | Decisions | Changed | A second | Live heap, MB | Peak process, MB | Its ratio |\n|---|---:|---:|---:|---:|---:|---:|",
  );
  for (const name of Object.keys(TRIED)) {
    let firstMb: number | undefined;
    for (const count of [DECISIONS / 10, DECISIONS]) {
      const args = [...process.execArgv, ...process.argv.slice(1, 2), db, name, String(count)];
      const { judged, changed, rate, heapMb, peakMb } = JSON.parse(
        execFileSync(process.execPath, args, { encoding: "utf8" }),
      );
      firstMb ??= peakMb as number;
      console.log(`| ${[name, judged, changed, rate, heapMb, peakMb, (peakMb / firstMb).toFixed(2)].join(" | ")} |`);
    }
  }
}

const [db, name = "", count] = process.argv.slice(2);
if (db === undefined) {
  const folder = mkdtempSync(join(tmpdir(), "rumo-bench-"));
  await measure(join(folder, "rumo.db")).finally(() => rmSync(folder, { recursive: true, force: true }));
} else {
  await replayOnce(db, name, Number(count));
}
