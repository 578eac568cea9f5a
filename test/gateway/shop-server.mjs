// An MCP server for the gateway's tests. It notes each request in SHOP_DIR/log, and reads its behaviour from files there.
// It writes JSON-RPC by hand, so that it can misbehave. With --http it prints its URL and serves there.
import { appendFileSync, existsSync, readFileSync, watchFile, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const file = (name) => join(process.env.SHOP_DIR, name);
const has = (name) => existsSync(file(name));
const note = (line) => appendFileSync(file("log"), `${line}\n`);
const text = (value) => ({ content: [{ type: "text", text: value }] });
const object = { type: "object" };
const readOnly = { readOnlyHint: true };

const TOOLS = [
  { name: "look", description: "Looks.", inputSchema: object, annotations: readOnly },
  { name: "environment", inputSchema: object, annotations: readOnly },
  { name: "pay", description: "Pays.", inputSchema: object, outputSchema: { type: "object", required: ["paid"] } },
  {
    name: "switch",
    inputSchema: object,
    annotations: { destructiveHint: false, idempotentHint: true, openWorldHint: false },
  },
];
const tools = () => (has("tools.json") ? JSON.parse(readFileSync(file("tools.json"), "utf8")) : TOOLS);

async function call({ name, arguments: input, _meta }, line, send) {
  note(`call ${name} ${/"arguments":(\{[^}]*\})/.exec(line)?.[1]}`);
  if (_meta?.progressToken !== undefined) {
    send({ method: "notifications/progress", params: { progressToken: _meta.progressToken, progress: 1, total: 2 } });
    await sleep(50);
  }
  if (input.freeze) for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  while (input.slow && !has("go")) await sleep(20);
  if (input.rpcError) throw { code: input.rpcError, message: `No good, ${process.env.SHOP_TOKEN}` };
  if (input.fail) return { ...text(`Refused with ${process.env.SHOP_TOKEN}`), isError: true };
  if (name === "environment") return text(JSON.stringify(process.env));
  if (name === "pay") return { ...text("Paid."), structuredContent: { paid: true } };
  if (input.long) return { ...text("Long."), structuredContent: { id: "LONG" } };
  if (input.image) return { content: [{ type: "image", data: "aGk=", mimeType: "image/png" }], _meta: { own: 1 } };
  return text(`${name} in ${process.env.SHOP_NAME ?? "shop"}`);
}

const name = process.env.SHOP_NAME ?? "shop";
const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true }, resources: {}, prompts: {}, completions: {} },
    serverInfo: { name, version: "1" },
    instructions: "Look before you pay.",
  }),
  "tools/list": () => ({ tools: tools() }),
  "tools/call": call,
  "resources/list": ({ cursor } = {}) =>
    cursor
      ? { resources: [{ uri: `${name}://b`, name: "b" }] }
      : { resources: [{ uri: `${name}://a`, name: "a" }], nextCursor: "2" },
  "resources/templates/list": () => ({ resourceTemplates: [{ uriTemplate: `${name}://orders/{id}`, name: "order" }] }),
  "resources/read": ({ uri }) => ({ contents: [{ uri, text: `read in ${name}` }] }),
  "prompts/list": () => ({ prompts: [{ name: "greet", arguments: [{ name: "who" }] }] }),
  "prompts/get": (params) => ({
    messages: [{ role: "user", content: { type: "text", text: `${params.name} ${params.arguments.who} in ${name}` } }],
  }),
  "completion/complete": ({ ref }) => ({ completion: { values: [`${ref.name} in ${name}`] } }),
};

async function answer(line, write) {
  const send = (message) =>
    write(JSON.stringify({ jsonrpc: "2.0", ...message }).replace('"LONG"', "12345678901234567891"));
  const { id, method, params } = JSON.parse(line);
  if (method !== "tools/call") note(method);
  if (id === undefined || has("hang")) return;
  try {
    if (!(method in METHODS)) throw { code: -32601, message: "Method not found" };
    send({ id, result: await METHODS[method](params, line, send) });
  } catch (error) {
    send({ id, error });
  }
}

if (has("down")) {
  console.error(`Cannot sign in with ${process.env.SHOP_TOKEN}`);
  process.exit(1);
}
writeFileSync(file("pid"), String(process.pid));
if (process.argv.includes("--http")) {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    let body = "";
    for await (const chunk of request) body += chunk;
    if (body.includes('"tools/call"')) note(`as ${request.headers.authorization}`);
    if (JSON.parse(body).id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    await answer(body, (message) => response.write(`data: ${message}\n\n`));
    response.end();
  });
  server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
} else {
  console.log("Welcome to the shop! This line is no JSON.");
  watchFile(file("tools.json"), { interval: 20, persistent: false }, ({ size }) => {
    if (size > 0 && !has("quiet")) console.log('{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}');
  });
  createInterface({ input: process.stdin }).on("line", (line) => answer(line, console.log));
}
