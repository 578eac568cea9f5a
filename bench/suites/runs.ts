// Rumo beside LangGraph.js, DBOS and Mastra, on steps that do nothing, so that only the engines are measured.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chainOf, SEVEN_STEPS, type Shape, Work } from "../runs/contender.js";
import type { Engine } from "../runs/contenders.js";
import { runsPerSecond } from "../runs/measure.js";
import { rumoContender } from "../runs/rumo.js";
import { MISSING_POSTGRES, newDatabase } from "../support/postgres.js";

// Beside the project, not in the system's temporary folder, which may be held in memory.
const folder = mkdtempSync(fileURLToPath(new URL("../node_modules/.runs-", import.meta.url)));
let files = 0;
const newFile = (): string => join(folder, `${files++}.db`);

function race(shape: Shape, engines: readonly Engine[], concurrency = 1, roundMs = 1000): Promise<number[]> {
  return runsPerSecond(engines.map((engine) => ({ engine, shape, db: newFile(), concurrency, roundMs })));
}

const row = (...cells: (string | number)[]): void => console.log(`| ${cells.join(" | ")} |`);
const header = (...cells: string[]): void => console.log(`\n| ${cells.join(" | ")} |\n|${"---|".repeat(cells.length)}`);

async function throughput(): Promise<void> {
  header("Seven-step runs a second", "Rumo (fsync)", "LangGraph", "Ratio");
  const cases = [
    { label: "100 at once; LangGraph as shipped (no fsync)", concurrency: 100, peer: "langgraph-sqlite" },
    { label: "One at a time; LangGraph with `synchronous=FULL`", concurrency: 1, peer: "langgraph-sqlite-full" },
  ] as const;
  for (const { label, concurrency, peer } of cases) {
    const [ours = 0, theirs = 0] = await race(SEVEN_STEPS, ["rumo", peer], concurrency);
    row(label, ours.toFixed(0), theirs.toFixed(0), `${(ours / theirs).toFixed(1)}×`);
  }
}

async function throughputOnPostgres(): Promise<void> {
  if (MISSING_POSTGRES) return console.log(`\nDBOS is skipped: ${MISSING_POSTGRES}.`);
  header("Seven-step runs a second, on one PostgreSQL", "Rumo", "DBOS", "Ratio");
  for (const concurrency of [100, 1]) {
    const databases = [await newDatabase(), await newDatabase()];
    const engines = ["rumo", "dbos"] as const;
    const [ours = 0, theirs = 0] = await runsPerSecond(
      engines.map((engine, index) => ({
        engine,
        shape: SEVEN_STEPS,
        db: databases[index].url,
        concurrency,
        roundMs: 1000,
      })),
    ).finally(() => Promise.all(databases.map(({ remove }) => remove())));
    const label = concurrency === 1 ? "One at a time" : `${concurrency} at once`;
    row(label, ours.toFixed(0), theirs.toFixed(0), `${(ours / theirs).toFixed(1)}×`);
  }
}

async function stepCost(): Promise<void> {
  const rates = await race(chainOf(100), ["rumo-memory", "langgraph-memory", "mastra"]);
  const micros = rates.map((rate) => 1e6 / rate / 100);
  header("A step of a 100-step chain, in memory", "µs", "Rumo's share of it");
  ["Rumo (policy and audit on)", "LangGraph", "Mastra (no policy or audit)"].forEach((name, index) => {
    row(name, (micros[index] ?? 0).toFixed(1), ((micros[0] ?? 0) / (micros[index] ?? 1)).toFixed(2));
  });
}

async function storedBytes(shape: Shape, runs: number, payload?: string): Promise<number> {
  const file = newFile();
  const contender = await rumoContender(shape, new Work(), file, payload);
  for (let index = 0; index < runs; index++) await contender.run(index);
  await contender.close();
  return statSync(file).size;
}

async function growth(): Promise<void> {
  header("Chain on disk", "µs a step", "Bytes a step");
  for (const length of [100, 300, 1000]) {
    const shape = chainOf(length);
    const [rate = 0] = await race(shape, ["rumo"], 1, 500);
    // The catalog and the plan are stored once for all runs, so the first run is left out.
    const bytes = ((await storedBytes(shape, 11)) - (await storedBytes(shape, 1))) / 10 / length;
    row(`${length} steps`, (1e6 / rate / length).toFixed(1), bytes.toFixed(0));
  }
  const megabyte = "x".repeat(1e6);
  const extra = (await storedBytes(chainOf(100), 1, megabyte)) - (await storedBytes(chainOf(100), 1, "x"));
  console.log(`\nA 1 MB input that all of 100 steps take adds ${(extra / 1e6).toFixed(2)} MB to the store.`);
}

/** A slow step beside a chain of fast ones: an engine that runs in waves waits for the slow one at each wave. */
async function unevenDag(): Promise<void> {
  const shape: Shape = [
    { id: "slow", after: [], sleepMs: 900 },
    ...["fast0", "fast1", "fast2", "fast3"].map((id, index) => ({
      id,
      after: index ? [`fast${index - 1}`] : [],
      sleepMs: 200,
    })),
    { id: "join", after: ["slow", "fast3"], sleepMs: 100 },
  ];
  const criticalPathMs = 1000;
  header("Uneven DAG, critical path 1000 ms", "ms", "Over the critical path");
  const rates = await race(shape, ["rumo", "langgraph-sqlite"], 1, 0);
  ["Rumo", "LangGraph"].forEach((name, index) => {
    const ms = 1000 / (rates[index] ?? 0);
    row(name, ms.toFixed(0), `${((ms / criticalPathMs - 1) * 100).toFixed(1)}%`);
  });
}

try {
  await throughput();
  await throughputOnPostgres();
  await stepCost();
  await growth();
  await unevenDag();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
