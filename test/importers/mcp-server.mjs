// A small MCP server on stdio. It serves the tools in STATE/pages.json, and logs its starts and calls to STATE/log.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [state] = process.argv.slice(2);
const log = (line) => appendFileSync(`${state}/log`, `${line}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (value) => ({ content: [{ type: "text", text: value }] });

function call({ name, arguments: { act } = {} }) {
  log(`call ${name}`);
  if (act === "crash") {
    console.error(`lost ${process.env.API_TOKEN}`);
    process.exit(1);
  }
  if (act === "hang") return undefined;
  if (act === "reject") return { error: { code: -32602, message: "bad result" } };
  if (act === "fail") return { result: { ...text(`no such token ${process.env.API_TOKEN}`), isError: true } };
  if (act === "announce") send({ method: "notifications/tools/list_changed" });
  return { result: text(JSON.stringify({ pid: process.pid, env: Object.keys(process.env) })) };
}

function answer({ method, params }) {
  if (method === "tools/call") return call(params);
  if (method === "tools/list") {
    return { result: JSON.parse(readFileSync(`${state}/pages.json`, "utf8"))[params?.cursor ?? 0] };
  }
  const serverInfo = { name: "notes", version: "1" };
  return { result: { protocolVersion: "2025-06-18", capabilities: { tools: { listChanged: true } }, serverInfo } };
}

log("start");
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const reply = request.id === undefined ? undefined : answer(request);
  if (reply !== undefined) send({ id: request.id, ...reply });
}
