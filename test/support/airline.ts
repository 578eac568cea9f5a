import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { type LoopbackAnswer, startLoopback } from "./loopback.js";

type Fields = Record<string, unknown>;

/** A write that a model made, the records as they stood, and the rules that it breaks. */
export interface RecordedWrite {
  tool: string;
  arguments: Fields;
  breaks: string[];
  records: { user: Fields; reservations: Record<string, Fields>; flights: Fields[] };
}

export interface Replayed {
  write: RecordedWrite;
  /** How often it reached the server. */
  sent: number;
  reads: number;
  notice?: { rumo: string; constraintId?: string; message: string };
}

const fromRoot = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const READS: Record<string, (input: Fields, records: RecordedWrite["records"]) => unknown> = {
  get_time: () => ({ now: "2024-05-15T15:00:00" }),
  get_user_details: ({ user_id }, { user }) => (user.user_id === user_id ? user : undefined),
  get_reservation_details: ({ reservation_id }, { reservations }) => reservations[String(reservation_id)],
  get_flight: ({ flight_number, date }, { flights }) =>
    flights.find((flight) => flight.flight_number === flight_number && flight.date === date),
};
const WRITES = ["book_reservation", "cancel_reservation", "send_certificate"].concat(
  ["flights", "baggages", "passengers"].map((part) => `update_reservation_${part}`),
);
const TOOLS = [...Object.keys(READS), ...WRITES].map((name) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: name in READS },
}));

export function recordedWrites(file: string): RecordedWrite[] {
  return readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** The airline's MCP server. It holds the records of the write that is being replayed, and counts what reaches it. */
function answer(message: { id?: number; method: string; params: Fields }, current: Replayed): LoopbackAnswer {
  const { id, method, params } = message;
  const reply = (result: unknown): LoopbackAnswer => ({ json: { jsonrpc: "2.0", id, result } });
  if (id === undefined) return { status: 202 };
  if (method === "initialize")
    return reply({
      protocolVersion: "2025-06-18",
      capabilities: { tools: {} },
      serverInfo: { name: "airline", version: "1" },
    });
  if (method === "tools/list") return reply({ tools: TOOLS });
  if (method !== "tools/call")
    return { json: { jsonrpc: "2.0", id, error: { code: -32601, message: "No such method" } } };
  const read = READS[String(params.name)];
  current[read === undefined ? "sent" : "reads"]++;
  const found = read === undefined ? { done: true } : read(params.arguments as Fields, current.write.records);
  return reply({
    content: [{ type: "text", text: JSON.stringify(found) ?? "Not found" }],
    isError: found === undefined,
  });
}

/** Makes each write with the official client, through `rumo gateway` under the example's catalog. */
export async function replayThroughGateway(writes: readonly RecordedWrite[], db: string): Promise<Replayed[]> {
  const replayed: Replayed[] = [];
  const airline = await startLoopback(({ json }) =>
    json === undefined ? { status: 405 } : answer(json as never, replayed[replayed.length - 1]),
  );
  const args = [fromRoot("dist/cli/main.js"), "gateway", "-f", fromRoot("examples/airline/rumo.yaml"), "--db", db];
  const client = new Client({ name: "replay", version: "1" });
  try {
    const env = { AIRLINE_URL: airline.url };
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }));
    for (const [index, write] of writes.entries()) {
      const current: Replayed = { write, sent: 0, reads: 0 };
      replayed.push(current);
      const call = { name: write.tool, arguments: write.arguments, _meta: { "rumo/scope": `write ${index}` } };
      current.notice = (await client.callTool(call))._meta?.["rumo/notice"] as Replayed["notice"];
    }
    return replayed;
  } finally {
    await client.close();
    await airline.close();
  }
}
