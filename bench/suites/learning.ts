// Task memory at scale, on synthetic events, and what it adds to a run. RUMO_BENCH_EVENTS sets another size.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { type AgentOperationalEvent, createRumo, type Rumo } from "../../dist/index.js";

const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const EVENTS = Number(process.env.RUMO_BENCH_EVENTS ?? 1_000_000);
const START = Date.UTC(2026, 0, 1);
const SPAN_MS = 90 * 86_400_000;
const DOMAINS = ["workPermit", "employee", "risk", "training", "document"];
const ACTIONS = ["open", "search", "update", "add", "remove", "list", "approve", "export"];
const RUNS_PER_ROUND = 200;
const ROUNDS = 15;

/** Seven events for each task, with random ids, which are the hardest on an index. One message in ten holds a CPF. */
function taskEvents(task: number): AgentOperationalEvent[] {
  const domain = DOMAINS[task % DOMAINS.length];
  const capabilityId = `${domain}.${ACTIONS[(task * 7) % ACTIONS.length]}`;
  const text =
    task % 10 === 0 ? "abra o cadastro do CPF 529.982.247-25" : `mude a validade da PT-${task % 997} para amanhã`;
  const failed = task % 23 === 0;
  const steps: Pick<AgentOperationalEvent, "eventType" | "payload" | "capabilityId" | "durationMs">[] = [
    { eventType: "MESSAGE_RECEIVED", payload: { text, interface: `${domain}.page${task % 3}` } },
    { eventType: "INTENT_RESOLVED", capabilityId, payload: { resolution: task % 4 ? "deterministic" : "llm" } },
    { eventType: "REFERENCE_RESOLVED", payload: { reference: "essa permissão", target: `PT-${task % 997}` } },
    { eventType: "POLICY_ALLOWED", capabilityId, payload: {} },
    { eventType: "EXECUTION_STARTED", capabilityId, payload: {} },
    {
      eventType: failed ? "EXECUTION_FAILED" : "EXECUTION_SUCCEEDED",
      capabilityId,
      durationMs: 20 + ((task * 7919) % 1500),
      payload: failed ? { status: 409, error: "conflito" } : {},
    },
    { eventType: "RESPONSE_GENERATED", payload: {} },
  ];
  const common = { tenantId: "default", userId: `user-${task % 500}`, conversationId: randomUUID() };
  const began = START + (task * steps.length * SPAN_MS) / EVENTS;
  return steps.map((step, index) => ({
    eventId: randomUUID(),
    timestamp: new Date(began + index * (50 + (task % 400))).toISOString(),
    ...common,
    ...step,
  }));
}

function* jsonLines(): Generator<string> {
  for (let task = 0, left = EVENTS; left > 0; ) {
    const events = Array.from({ length: 200 }, () => taskEvents(task++))
      .flat()
      .slice(0, left);
    left -= events.length;
    yield events.map((event) => `${JSON.stringify(event)}\n`).join("");
  }
}

interface Measured {
  events: number;
  seconds: number;
  cpuSeconds: number;
  peakMb: number;
}

/** The real command, in a process of its own. As it exits, it prints what it used. */
async function command(...args: string[]): Promise<Measured> {
  const usage = 'process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))';
  const node = ["--import", `data:text/javascript,${usage}`, CLI, "learn", ...args, "--json"];
  const began = performance.now();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, node, { maxBuffer: 2 ** 26 });
  const seconds = (performance.now() - began) / 1000;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
  const { imported, events = imported } = JSON.parse(stdout);
  return { events, seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMb: (maxRSS * 1024) / 1e6 };
}

async function scale(folder: string): Promise<void> {
  const [db, file] = [join(folder, "scale.db"), join(folder, "events.jsonl")];
  await writeFile(file, jsonLines());
  console.log(`${EVENTS} synthetic events over 90 days, ${Math.round(statSync(file).size / 1e6)} MB of JSON Lines.\n`);
  console.log("| Work | Time (s) | CPU (s) | Peak memory (MB) |\n|---|---:|---:|---:|");
  const jobs = { Import: ["import", file], Report: ["report"], "Report by day": ["report", "--every", "day"] };
  for (const [label, args] of Object.entries(jobs)) {
    const measured = await command(...args, "--db", db);
    if (measured.events !== EVENTS) throw new Error(`${label} saw ${measured.events} events of ${EVENTS}.`);
    const { seconds, cpuSeconds, peakMb } = measured;
    console.log(`| ${label} | ${seconds.toFixed(2)} | ${cpuSeconds.toFixed(2)} | ${Math.round(peakMb)} |`);
  }
  console.log(`\nThe database takes ${Math.round(statSync(db).size / 1e6)} MB.\n`);
}

function chain(length: number): Parameters<typeof createRumo>[0] {
  const capabilities = Array.from({ length }, (_, step) => ({
    id: `step${step}`,
    effect: "read" as const,
    requires: step === 0 ? [] : [`fact${step - 1}`],
    provides: [`fact${step}`],
    run: () => step,
  }));
  return { catalog: { capabilities, goals: [{ id: "chain", achieve: [`fact${length - 1}`] }] } };
}

type Cost = Record<"wallMs" | "cpuMs", number>;

async function costOfEach(runs: number, work: () => Promise<unknown>): Promise<Cost> {
  const began = { at: performance.now(), cpu: process.cpuUsage() };
  await work();
  const { user, system } = process.cpuUsage(began.cpu);
  return { wallMs: (performance.now() - began.at) / runs, cpuMs: (user + system) / 1000 / runs };
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** Handlers that take no time are the worst case for a share of a run's time. */
async function overhead(folder: string): Promise<void> {
  const rumo: Rumo = await createRumo({ ...chain(5), db: join(folder, "runs.db") });
  const times = { plain: [] as Cost[], recording: [] as Cost[], derived: [] as Cost[] };
  const runs = async (events: readonly AgentOperationalEvent[]): Promise<void> => {
    for (let run = 0; run < RUNS_PER_ROUND; run += 1) {
      const event = events[run];
      if (event !== undefined) rumo.learn.record(event);
      await rumo.run("chain");
    }
    await rumo.learn.flush();
  };
  for (let round = 0; round < ROUNDS; round += 1) {
    const messages = Array.from({ length: RUNS_PER_ROUND }, (_, task) => taskEvents(task).slice(0, 1)).flat();
    const kinds = round % 2 === 0 ? (["plain", "recording"] as const) : (["recording", "plain"] as const);
    for (const kind of kinds)
      times[kind].push(await costOfEach(RUNS_PER_ROUND, () => runs(kind === "plain" ? [] : messages)));
    times.derived.push(await costOfEach(kinds.length * RUNS_PER_ROUND, () => rumo.learn.report()));
  }
  const { tasks } = await rumo.learn.report();
  await rumo.close();
  if (tasks !== 3 * ROUNDS * RUNS_PER_ROUND) throw new Error(`The report has ${tasks} tasks.`);
  printOverhead(times);
}

function printOverhead({ plain, recording, derived }: Record<"plain" | "recording" | "derived", Cost[]>): void {
  const measures = ["wallMs", "cpuMs"] as const;
  const cells = (costs: readonly Cost[]): string =>
    measures.map((measure) => median(costs.map((cost) => cost[measure])).toFixed(3)).join(" | ");
  const added = measures.map((measure) => {
    const ratio = median(recording.map((cost, round) => cost[measure] / (plain[round]?.[measure] ?? Number.NaN)));
    return `${((ratio - 1) * 100).toFixed(1)}%`;
  });
  console.log("| A run of five instant steps, on disk | Time (ms) | CPU (ms) |\n|---|---:|---:|");
  console.log(`| Alone: its own events are derived later | ${cells(plain)} |`);
  console.log(`| With an event recorded and stored | ${cells(recording)} |`);
  console.log(`| Added, as the median of paired rounds | ${added.join(" | ")} |`);
  console.log(`| Deriving its events, paid by the next report | ${cells(derived)} |`);
}

const folder = mkdtempSync(join(tmpdir(), "rumo-bench-"));
try {
  await scale(folder);
  await overhead(folder);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
