// The service over HTTP on loopback, with load from other processes. Each request is a whole seven-step run.
// RUMO_TEST_POSTGRES adds PostgreSQL, and RUMO_TEST_TEMPORAL Temporal: scripts/with-servers.ts sets both.
// RUMO_BENCH_PART runs only throughput, cluster, flood or memory. RUMO_BENCH_RUNS sets the length of the last (default 100000).
import { createClient } from "../../dist/client/index.js";
import { createRumo, type Rumo } from "../../dist/index.js";
import { createLog, startServer } from "../../dist/server/index.js";
import { createKey } from "../../dist/store/api-keys.js";
import { Work } from "../runs/contender.js";
import { median } from "../runs/measure.js";
import { type Backend, postgres, sqlite, temporal } from "../service/backends.js";
import { benchCatalog, LIMITED_RATE } from "../service/catalog.js";
import { type Load, LoadProcess, percentile } from "../service/load.js";

const CONNECTIONS = 64;
const ROUNDS = 3;
const ROUND_MS = 1500;
/** A round of throughput is a number of runs, so that a slow machine does not weigh its fixed costs more. */
const ROUND_RUNS = 1500;
const LONGEST_ROUND_MS = 10_000;
const LONG_RUNS = Number(process.env.RUMO_BENCH_RUNS ?? 100_000);

const catalog = benchCatalog(new Work());
const [loader, flooder] = [new LoadProcess(), new LoadProcess()];

type Access = (tenant: string) => Promise<{ url: string; key: string }>;

/** Its log is made at the default level, and thrown away. */
async function withService(backend: Backend, measure: (access: Access, db: string) => Promise<void>): Promise<void> {
  const { options, remove } = await backend.setUp();
  const { url, service, close } = await startServer({ catalog, log: createLog("info", { write() {} }), ...options });
  const holder = { user: "ana", roles: ["technician"], agent: false, delegate: false };
  const access: Access = async (tenant) => ({ url, key: (await createKey(service.store, { tenant, ...holder })).key });
  await measure(access, options.db).finally(() => close().then(remove));
}

/** Runs a second, and this process's CPU time for each, in microseconds. */
async function timed(makeRuns: () => Promise<number>): Promise<{ rate: number; cpu: number }> {
  const [start, before] = [performance.now(), process.cpuUsage()];
  const runs = await makeRuns();
  const { user, system } = process.cpuUsage(before);
  return { rate: (runs * 1000) / (performance.now() - start), cpu: (user + system) / runs };
}

async function runInProcess(rumo: Rumo): Promise<number> {
  const end = performance.now() + LONGEST_ROUND_MS;
  let runs = 0;
  const lane = async (): Promise<void> => {
    while (runs < ROUND_RUNS && performance.now() < end) {
      const run = await rumo.run("main", { input: { permitId: `${end}-${runs++}` }, roles: ["technician"] });
      if (run.status !== "COMPLETED") throw new Error(`The run is ${run.status}.`);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, lane));
  return runs;
}

type Served = Awaited<ReturnType<typeof timed>> & { latencies: number[] };

async function served(load: Load): Promise<Served> {
  let latencies: number[] = [];
  const figures = await timed(async () => {
    ({ latencies } = await loader.apply(load));
    return latencies.length;
  });
  return { ...figures, latencies };
}

function summaryOf(rounds: readonly Served[]): { rate: number; cpu: number; times: string[] } {
  const latencies = rounds.flatMap((round) => round.latencies);
  const times = [0.5, 0.99].map((share) => percentile(latencies, share).toFixed(1));
  return { rate: median(rounds.map(({ rate }) => rate)), cpu: median(rounds.map(({ cpu }) => cpu)), times };
}

/** The library and the service take turns on one database, so that the machine's load falls on both alike. */
async function throughput(name: string, access: Access, db: string): Promise<void> {
  const library = await createRumo({ catalog, db });
  const load = { ...(await access("bench")), connections: CONNECTIONS, ms: LONGEST_ROUND_MS, runs: ROUND_RUNS };
  const rounds = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const own = await timed(() => runInProcess(library));
    const http = await served(load);
    if (round > 0) rounds.push({ own, http });
  }
  await library.close();
  const { rate, cpu, times } = summaryOf(rounds.map(({ http }) => http));
  const [ownRate, ownCpu] = [median(rounds.map(({ own }) => own.rate)), median(rounds.map(({ own }) => own.cpu))];
  row(
    name,
    rate.toFixed(0),
    ...times,
    ownRate.toFixed(0),
    (rate / ownRate).toFixed(2),
    cpu.toFixed(0),
    ownCpu.toFixed(0),
  );
}

/** The two services take turns, each on a database of its own. */
async function cluster(sides: readonly { name: string; access: Access }[]): Promise<void> {
  const measured = [];
  for (const { name, access } of sides) {
    const load = { ...(await access("bench")), connections: CONNECTIONS, ms: LONGEST_ROUND_MS, runs: ROUND_RUNS };
    measured.push({ name, load, rounds: [] as Served[] });
  }
  for (let round = -1; round <= ROUNDS; round++) {
    for (const { load, rounds } of measured) {
      const figures = await served(load);
      if (round > 0) rounds.push(figures);
    }
  }
  const alone = median(measured[0]?.rounds.map(({ rate }) => rate) ?? []);
  for (const { name, rounds } of measured) {
    const { rate, times } = summaryOf(rounds);
    row(name, rate.toFixed(0), ...times, (rate / alone).toFixed(2));
  }
}

async function flood(access: Access): Promise<void> {
  const calm = { ...(await access("calm")), connections: 1, ms: ROUND_MS, pauseMs: 5 };
  const cases = [
    { name: "none" },
    { name: `${CONNECTIONS} connections, with no quota`, from: await access("flood") },
    { name: `the same, held to ${LIMITED_RATE} a second, and ignoring Retry-After`, from: await access("limited") },
  ].map((each) => ({ ...each, latencies: [] as number[], rates: [] as number[] }));
  await flooder.apply({ ...calm, connections: CONNECTIONS, pauseMs: 0 });
  for (let round = 0; round < ROUNDS * 2; round++) {
    for (const { from, latencies, rates } of cases) {
      const flooding = from && flooder.apply({ ...from, connections: CONNECTIONS, ms: ROUND_MS * 10 });
      latencies.push(...(await loader.apply(calm)).latencies);
      flooder.stop();
      const tally = await flooding;
      rates.push(tally === undefined ? 0 : (tally.latencies.length * 1000) / tally.ms);
    }
  }
  const alone = percentile(cases[0]?.latencies ?? [], 0.99);
  for (const { name, latencies, rates } of cases) {
    const [p50, p99] = [percentile(latencies, 0.5), percentile(latencies, 0.99)];
    row(name, median(rates).toFixed(0), p50.toFixed(1), p99.toFixed(1), `${(p99 / alone).toFixed(2)}×`);
  }
}

async function longHaul(access: Access): Promise<void> {
  const target = await access("bench");
  const client = createClient(target);
  let runs = 0;
  for (let part = 0; part < 5; part++) {
    runs += (await loader.apply({ ...target, connections: CONNECTIONS, ms: 120_000, runs: LONG_RUNS / 5 })).latencies
      .length;
    const pages: number[] = [];
    let cursor: string | undefined;
    while (pages.length < 200) {
      const start = performance.now();
      cursor = (await client.runs({ cursor })).next;
      pages.push(performance.now() - start);
    }
    globalThis.gc?.();
    const { heapUsed, rss } = process.memoryUsage();
    const figures = [heapUsed / 2 ** 20, rss / 2 ** 20, median(pages), percentile(pages, 0.99)];
    row(String(runs), ...figures.map((figure) => figure.toFixed(1)));
  }
}

function row(...cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

function table(title: string, ...columns: string[]): void {
  console.log(`\n### ${title}\n`);
  row(...columns);
  row(...columns.map(() => "---"));
}

const PARTS: Record<string, () => Promise<void>> = {
  async throughput() {
    const columns = ["Runs/s", "p50 ms", "p99 ms", "Library's runs/s", "Share of it", "CPU µs a run", "Library's"];
    table(`Throughput, ${CONNECTIONS} at once`, "Backend", ...columns);
    for (const backend of [sqlite, postgres]) {
      if (backend.missing !== undefined) row(backend.name, `skipped: ${backend.missing}`);
      else await withService(backend, (access, db) => throughput(backend.name, access, db));
    }
  },
  async cluster() {
    const columns = ["Runs/s", "p50 ms", "p99 ms", "Share of PostgreSQL alone"];
    table(`A cluster, ${CONNECTIONS} at once`, "Backend", ...columns);
    if (temporal.missing !== undefined) return row(temporal.name, `skipped: ${temporal.missing}`);
    await withService(postgres, (alone) =>
      withService(temporal, (access) =>
        cluster([
          { name: "PostgreSQL alone", access: alone },
          { name: temporal.name, access },
        ]),
      ),
    );
  },
  async flood() {
    const columns = ["Its runs/s", "Calm p50 ms", "Calm p99 ms", "Against none"];
    table("A calm tenant beside a flood, on SQLite", "Flood", ...columns);
    await withService(sqlite, flood);
  },
  async memory() {
    table("Memory and listing, on SQLite", "Runs", "Heap MiB", "RSS MiB", "Page p50 ms", "Page p99 ms");
    await withService(sqlite, longHaul);
  },
};

try {
  for (const [name, part] of Object.entries(PARTS)) {
    if ((process.env.RUMO_BENCH_PART ?? name) === name) await part();
  }
} finally {
  loader.close();
  flooder.close();
}
