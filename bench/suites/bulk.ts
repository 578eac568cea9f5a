// The bulk release example at two sizes: time and memory should grow no faster than the list.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createRumo } from "../../dist/index.js";
import { createSafetySystem } from "../../examples/bulk-release/service.mjs";
import { serve } from "../../examples/serve.mjs";

const SIZES = [1000, 10_000] as const;
const CATALOG = fileURLToPath(new URL("../../examples/bulk-release/rumo.yaml", import.meta.url));
const MIB = 2 ** 20;

const COLUMNS = {
  askMs: "To the confirmation (ms)",
  finishMs: "From it to the end (ms)",
  cpuMs: "CPU (ms)",
  peakMib: "Peak memory (MiB)",
  addedMib: "Of which the run's (MiB)",
  liveMib: "Live heap that the run holds at its end (MiB)",
  databaseMib: "Database (MiB)",
  batches: "Release calls",
};
type Figures = Record<keyof typeof COLUMNS, number>;

/** Peak memory also counts garbage, and room that the heap had reserved before the run. This counts neither. */
function liveHeap(): number {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed;
}

/** Runs in a process of its own, so that its peak memory is this run's and the service's work is not counted. */
async function release(url: string, db: string): Promise<Omit<Figures, "databaseMib" | "batches">> {
  const rumo = await createRumo({ catalog: CATALOG, db, env: { SST_URL: url } });
  const technician = { user: "tech", roles: ["technician"] };
  await rumo.plan("release-all", technician);
  const idleHeap = liveHeap();
  let fullHeap = Number.NaN;
  rumo.subscribe((event) => {
    if (event.type === "PLAN_COMPLETED") fullHeap = liveHeap();
  });
  const before = { rss: process.memoryUsage.rss(), cpu: process.cpuUsage(), at: performance.now() };

  const { runId, confirmation } = await rumo.run("release-all", technician);
  const askedAt = performance.now();
  await rumo.approve(runId, { fingerprint: confirmation?.fingerprint ?? "", user: "sam", roles: ["supervisor"] });
  const finishMs = performance.now() - askedAt;
  const { user, system } = process.cpuUsage(before.cpu);
  const peak = process.resourceUsage().maxRSS * 1024;
  await rumo.close();
  return {
    askMs: askedAt - before.at,
    finishMs,
    cpuMs: (user + system) / 1000,
    peakMib: peak / MIB,
    addedMib: (peak - before.rss) / MIB,
    liveMib: (fullHeap - idleHeap) / MIB,
  };
}

async function measure(size: number): Promise<Figures> {
  const system = createSafetySystem(size);
  let batches = 0;
  const { server, url } = await serve((request: { path: string }) => {
    if (request.path === "/releases") batches++;
    return system.handle(request);
  }, 0);
  const folder = mkdtempSync(join(tmpdir(), "rumo-bench-"));
  try {
    const db = join(folder, "rumo.db");
    const args = [...process.execArgv, fileURLToPath(import.meta.url), url, db];
    const { stdout } = await promisify(execFile)(process.execPath, args);
    const { released, queued } = system;
    if (released.length * 10 !== size * 7 || queued.length * 10 !== size * 3)
      throw new Error(`Of ${size} permits, ${released.length} were released and ${queued.length} queued.`);
    return { ...JSON.parse(stdout), databaseMib: statSync(db).size / MIB, batches };
  } finally {
    server.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

async function report(): Promise<void> {
  const [few, many] = SIZES;
  const small = await measure(few);
  const large = await measure(many);
  const whole = (value: number): string => Math.round(value).toLocaleString("en-US");
  console.log("One run over HTTP on loopback, with SQLite on disk. Seven permits in ten are released.\n");
  console.log(`| | ${whole(few)} permits | ${whole(many)} permits | Growth, for ${many / few}× the list |`);
  console.log("|---|--:|--:|--:|");
  for (const [name, title] of Object.entries(COLUMNS) as [keyof Figures, string][]) {
    const growth = (large[name] / small[name]).toFixed(1);
    console.log(`| ${title} | ${whole(small[name])} | ${whole(large[name])} | ${growth}× |`);
  }
}

const [url, db] = process.argv.slice(2);
if (url !== undefined && db !== undefined) console.log(JSON.stringify(await release(url, db)));
else await report();
