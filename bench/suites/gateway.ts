// What the gateway adds to a call of the real filesystem server. All are driven by the official client, in turns.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const SERVER = resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
const WARM_UP = 200;
const CALLS = 500;

const folder = realpathSync(mkdtempSync(join(tmpdir(), "rumo-bench-")));
const catalog = join(folder, "rumo.json");
writeFileSync(catalog, JSON.stringify({ policies: [{ text: "permit (principal, action, resource);" }] }));
writeFileSync(join(folder, "small.txt"), "A line of text.\n".repeat(64));
writeFileSync(join(folder, "large.txt"), "A line of text.\n".repeat(6400));

async function connect(args: string[]): Promise<{ client: Client; startMs: number }> {
  const start = performance.now();
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
  await client.listTools();
  return { client, startMs: performance.now() - start };
}

const direct = await connect([SERVER, folder]);
const gateway = await connect([
  resolve("dist/cli/main.js"),
  "gateway",
  "-f",
  catalog,
  "--",
  process.execPath,
  SERVER,
  folder,
]);

const relay = await connect(["--import", "tsx", resolve("bench/support/bare-relay.ts"), SERVER, folder]);

function row(directMs: number, gatewayMs: number, relayMs?: number): object {
  return {
    "direct ms": +directMs.toFixed(2),
    "gateway ms": +gatewayMs.toFixed(2),
    ratio: +(gatewayMs / directMs).toFixed(1),
    "a bare relay's ratio": relayMs && +(relayMs / directMs).toFixed(1),
  };
}

/** The median of each. */
async function compare(name: string, inputOf: (index: number) => Record<string, unknown>): Promise<object> {
  const times: number[][] = [[], [], []];
  for (let index = -WARM_UP; index < CALLS; index++) {
    for (const [side, { client }] of [direct, gateway, relay].entries()) {
      const start = performance.now();
      const result = await client.callTool({ name, arguments: inputOf(index) });
      if (result.isError) throw new Error(JSON.stringify(result));
      if (index >= 0) times[side].push(performance.now() - start);
    }
  }
  const [directMs, gatewayMs, relayMs] = times.map((each) => each.sort((a, b) => a - b)[CALLS / 2]);
  return row(directMs, gatewayMs, relayMs);
}

try {
  console.table({
    "start and list": row(direct.startMs, gateway.startMs),
    "read 1 KiB": await compare("read_text_file", () => ({ path: join(folder, "small.txt") })),
    "read 100 KiB": await compare("read_text_file", () => ({ path: join(folder, "large.txt") })),
    "write, allowed": await compare("write_file", (index) => ({ path: join(folder, "out.txt"), content: `${index}` })),
  });
} finally {
  await Promise.all([direct, gateway, relay].map(({ client }) => client.close()));
  rmSync(folder, { recursive: true, force: true });
}
