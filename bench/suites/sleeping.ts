// What a process spends on runs that sleep, beside one whose runs wait for a person.
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createRumo, type Run } from "../../dist/index.js";
import { Served } from "../support/served.js";

const RUNS = 10_000;
const AT_ONCE = 50;
/** The garbage collector tidies up for half a minute after the work. */
const SETTLE_MS = 45_000;
const MEASURED_MS = 30_000;
const GOALS = ["sleep", "wait"] as const;

const catalog = {
  capabilities: [
    {
      id: "poll",
      provides: ["ready"],
      poll: { while: "true", everyMs: 3_600_000, forMs: 86_400_000 },
      run: { expr: "1" },
    },
    { id: "ask", provides: ["answer"], run: { human: { question: "Go on?" } } },
  ],
  goals: [
    { id: "sleep", achieve: ["ready"] },
    { id: "wait", achieve: ["answer"] },
  ],
};

async function startAll(start: () => Promise<unknown>): Promise<void> {
  for (let count = 0; count < RUNS; count += AT_ONCE) await Promise.all(Array.from({ length: AT_ONCE }, start));
}

/** A program that has started its runs, and would wake them. It answers every message with its processor time. */
async function program(goal: string, folder: string): Promise<void> {
  const rumo = await createRumo({ catalog: join(folder, "rumo.json"), db: join(folder, "library.db") });
  await startAll(() => rumo.run(goal, { until: "stored" }));
  process.on("message", () => {
    const { user, system } = process.cpuUsage();
    process.send?.((user + system) / 1000);
  });
  process.send?.(0);
}

async function cpuMsOf(child: ChildProcess): Promise<number> {
  child.send("time");
  return (await once(child, "message"))[0];
}

async function report(): Promise<void> {
  const servers = GOALS.map(() => new Served(catalog));
  const programs: ChildProcess[] = [];
  try {
    for (const [index, goal] of GOALS.entries()) {
      const server = servers[index] as Served;
      const key = server.newKey("acme");
      await server.start();
      await startAll(() => server.call<Run>(key, "/v1/runs", { goal }));
      const child = fork(fileURLToPath(import.meta.url), [goal, server.folder]);
      programs.push(child);
      await once(child, "message");
    }
    const times = async (): Promise<number[]> => [
      ...servers.map(({ cpuMs }) => cpuMs),
      ...(await Promise.all(programs.map(cpuMsOf))),
    ];
    await sleep(SETTLE_MS);
    const before = await times();
    await sleep(MEASURED_MS);
    const shares = (await times()).map((ms, index) => (100 * (ms - (before[index] ?? 0))) / MEASURED_MS);
    console.log(
      `| ${RUNS.toLocaleString("en-US")} runs, % of a core | Sleeping | Waiting | Ratio |\n|---|--:|--:|--:|`,
    );
    for (const title of ["`rumo serve`", "The library"]) {
      const [asleep = 0, waiting = 0] = shares.splice(0, 2);
      // A program whose runs wait does nothing at all, and no ratio to that means anything.
      const ratio = waiting < 0.1 ? "" : `${(asleep / waiting).toFixed(2)}×`;
      console.log(`| ${title} | ${asleep.toFixed(2)} | ${waiting.toFixed(2)} | ${ratio} |`);
    }
  } finally {
    for (const child of programs) child.kill();
    await Promise.all(servers.map((server) => server.remove()));
  }
}

const [goal, folder] = process.argv.slice(2);
await (goal !== undefined && folder !== undefined ? program(goal, folder) : report());
