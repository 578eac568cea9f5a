// The longest list that is allowed, through `rumo serve` in a small heap, while another tenant is being served.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../../dist/index.js";
import { Served } from "../support/served.js";

const ITEMS = Number(process.env.RUMO_BENCH_ITEMS ?? 100_000);
const HEAP_MB = 512;
const LONGEST_WAIT_MS = 250;

const sendings = new Uint8Array(ITEMS);
let sent = 0;
const api = createServer((request, response) => {
  const isWrite = request.method === "POST";
  if (isWrite) {
    const item = Number(request.url?.slice(1));
    sendings[item] = (sendings[item] ?? 0) + 1;
    sent++;
  }
  const answer = isWrite ? {} : Array.from({ length: ITEMS }, (_, item) => item);
  request.resume();
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
});
await once(api.listen(0, "127.0.0.1"), "listening");
const url = `http://127.0.0.1:${(api.address() as AddressInfo).port}`;

const catalog = {
  capabilities: [
    { id: "list", provides: ["list"], run: { http: { url } } },
    { id: "look", requires: ["n"], provides: ["seen"], run: { expr: "facts.n" } },
    {
      id: "mark",
      requires: ["n", "seen"],
      provides: ["marked"],
      resource: "r/${facts.n}",
      run: { http: { method: "POST", url: `${url}/\${facts.n}` } },
    },
  ],
  constraints: [{ id: "seen", before: "mark", expression: "facts.seen >= 0" }],
  goals: [
    { id: "look", inputs: ["n"], achieve: ["seen"] },
    { id: "one", inputs: ["n"], achieve: ["marked"] },
    { id: "all", each: { in: "list", with: { n: "item" }, goal: "one" } },
  ],
};
const server = new Served(catalog, [`--max-old-space-size=${HEAP_MB}`]);
const [owner, other] = [server.newKey("acme"), server.newKey("other")];

/** Each is a whole run: admitted, planned, carried out and on disk. */
async function otherRequestMs(): Promise<number> {
  const askedAt = performance.now();
  const { status } = await server.call<Run>(other, "/v1/runs?waitMs=10000", { goal: "look", input: { n: 1 } });
  if (status !== "COMPLETED") throw new Error(`The other tenant's run is ${status}.`);
  return performance.now() - askedAt;
}

let slowestMs = 0;

async function phase<Result>(title: string, work: () => Promise<Result>): Promise<Result> {
  const startedAt = performance.now();
  const waits: number[] = [];
  let isOver = false;
  const working = work().finally(() => {
    isOver = true;
  });
  for (; !isOver; await sleep(50)) waits.push(await otherRequestMs());
  const [median = 0, most = 0] = [waits.sort((a, b) => a - b)[waits.length >> 1], waits.at(-1)];
  slowestMs = Math.max(slowestMs, most);
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  console.log(`| ${title} | ${seconds} | ${[median, most, server.peakMb].map(Math.round).join(" | ")} |`);
  return working;
}

async function until(isReached: () => boolean | Promise<boolean>): Promise<void> {
  while (!(await isReached())) await sleep(100);
}

async function hasStopped(): Promise<boolean> {
  return (await server.call<{ runs: Run[] }>(owner, "/v1/runs")).runs[0]?.status !== "RUNNING";
}

async function startWarm(): Promise<void> {
  await server.start();
  // The first request loads the planner, with or without a list.
  await otherRequestMs();
}

try {
  await startWarm();
  console.log(
    `${ITEMS.toLocaleString("en-US")} items, each a guarded read and a confirmed write over HTTP, on SQLite.\n`,
  );
  console.log(
    "| Phase | Seconds | Other tenant's run, median ms | Slowest ms | Peak resident MB |\n|---|--:|--:|--:|--:|",
  );
  const { runId } = await phase("To the confirmation", async () => {
    const run = await server.call<Run>(owner, "/v1/runs", { goal: "all" });
    await until(hasStopped);
    return run;
  });
  const path = `/v1/runs/${runId}`;
  const parsed = (chunks: Buffer[]): Run => JSON.parse(Buffer.concat(chunks).toString());
  const { confirmation } = parsed(await phase("Showing it", () => server.send(owner, path)));
  if (confirmation?.writes.length !== ITEMS) throw new Error(`${confirmation?.writes.length} writes are listed.`);
  await phase("Approving, and half of the writes", async () => {
    await server.send(owner, `${path}/approve`, { fingerprint: confirmation.fingerprint });
    await until(async () => sent >= ITEMS / 2 || (await hasStopped()));
  });
  await server.stop();
  await startWarm();
  await phase("After a restart, the other half", () => until(hasStopped));
  const { status } = parsed(await phase("Showing the end", () => server.send(owner, path)));

  const sentOnce = sendings.filter((count) => count === 1).length;
  console.log(`\n${status} in a heap of ${HEAP_MB} MB. Writes sent exactly once: ${sentOnce} of ${ITEMS}.`);
  const share = (slowestMs / LONGEST_WAIT_MS).toFixed(2);
  console.log(`The slowest other request took ${Math.round(slowestMs)} ms, which is ${share}× ${LONGEST_WAIT_MS} ms.`);
  if (status !== "COMPLETED" || sentOnce !== ITEMS) process.exitCode = 1;
} finally {
  await server.remove();
  api.close();
}
