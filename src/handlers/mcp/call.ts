import type { CallToolResult, Client, Tool } from "@modelcontextprotocol/client";
import { messageOf } from "../../model/diagnostic.js";
import { isRecord } from "../../model/facts.js";
import type { McpHandler } from "../../model/mcp-handler.js";
import type { Attempt } from "../attempt.js";
import { CallError, unsent } from "../call-error.js";
import { checkedHeaders } from "../http/headers.js";
import { saysThereIsMore } from "../http/more-pages.js";
import { MAX_TIMER_MS } from "../pending-call.js";
import { Renderer } from "../render.js";
import { dataIn } from "../tool.js";
import type { ServerAddress } from "./connection.js";
import { failureOf } from "./failure.js";
import { forSdk, fromSdk } from "./long-numbers.js";
import type { ConnectionPool, Lease } from "./pool.js";
import { answeredFailure, textOfResult } from "./tool-errors.js";
import { listTools, type ToolList, toolDigest } from "./tools.js";

interface Listing {
  lease: Lease;
  client: Client;
  list: ToolList;
}

export async function callTool(handler: McpHandler, attempt: Attempt, pool: ConnectionPool): Promise<unknown> {
  const renderer = new Renderer(attempt);
  const address = addressOf(handler, attempt, renderer);
  const args = argumentsOf(handler, attempt, renderer);
  const { lease, client, list } = await currentTools(address, attempt, pool);
  try {
    // With a definition at hand the client never sends again. Without its output schema it judges no reply.
    const toolDefinition = { ...unchangedTool(handler, list), outputSchema: undefined };
    const { write, mode, idempotencyKey } = attempt.call;
    const meta = write && mode !== "dryRun" ? { _meta: { "rumo/idempotencyKey": idempotencyKey } } : {};
    const options = { signal: attempt.signal, timeout: MAX_TIMER_MS, toolDefinition };
    attempt.markSent();
    const reply = await client.callTool({ name: handler.tool, arguments: args, ...meta }, options).catch((error) => {
      throw new CallError(failureOf(error, lease.connection));
    });
    const result = resultOf(reply, toolDefinition);
    attempt.hasMore = !write && handler.next !== false && saysThereIsMore({ result });
    return result;
  } finally {
    lease.release();
  }
}

function addressOf({ server }: McpHandler, attempt: Attempt, renderer: Renderer): ServerAddress {
  if ("url" in server) {
    const headers = renderer.data(server.headers ?? {}, "headers") as Record<string, unknown>;
    return { url: renderer.text(server.url, "url").trim(), headers: checkedHeaders(headers, attempt) };
  }
  const env = Object.entries(server.env ?? {}).map(([name, value]) => [name, renderer.text(value, `env.${name}`)]);
  const command = server.command.map((argument, index) => renderer.text(argument, `command[${index}]`));
  return { command, cwd: server.cwd, env: Object.fromEntries(env) };
}

function argumentsOf(handler: McpHandler, attempt: Attempt, renderer: Renderer): Record<string, unknown> {
  const given = handler.arguments === undefined ? attempt.input : renderer.data(handler.arguments, "arguments");
  if (!isRecord(given)) throw unsent("A tool takes an object, so a batch needs `arguments`");
  try {
    return forSdk(given);
  } catch (error) {
    throw unsent(`Cannot render arguments: ${messageOf(error)}`);
  }
}

/**
 * Asked before every call, since a server need not announce a change. It also finds a dead server or an
 * expired session while nothing has been sent, so that neither puts a write in doubt.
 */
async function currentTools(address: ServerAddress, attempt: Attempt, pool: ConnectionPool): Promise<Listing> {
  const { signal, call } = attempt;
  for (let tries = 1; ; tries++) {
    signal.throwIfAborted();
    const lease = pool.lease(call.principal.tenant, address, call.timeoutMs);
    try {
      const client = await lease.connection.ready;
      return { lease, client, list: await listTools(client, { signal, timeout: MAX_TIMER_MS }) };
    } catch (error) {
      const failure = failureOf(error, lease.connection);
      // A cancelled call says nothing against the server, which may hold state for other runs.
      if (signal.reason?.name !== "AbortError") lease.retire();
      lease.release();
      if (!lease.reused || tries > 1) throw new CallError(failure).deliveredAs("unsent", "The tool was not called");
    }
  }
}

function unchangedTool({ tool: name, digest }: McpHandler, { tools, unusable }: ToolList): Tool {
  if (unusable.has(name)) throw unsent(`The tool ${name} cannot be used: ${unusable.get(name)}`);
  const named = tools.filter((tool) => tool.name === name);
  const [tool] = named;
  if (tool === undefined) throw unsent(`The MCP server has no tool ${name}`, "RESOURCE_NOT_FOUND");
  if (digest === undefined || named.every((each) => toolDigest(each) === digest)) return tool;
  throw unsent(`The definition of the tool ${name} has changed since it was imported; import it again and review it`);
}

function resultOf({ isError, structuredContent, content = [] }: CallToolResult, tool: Tool): unknown {
  const text = textOfResult({ content });
  if (isError) {
    const message = `The tool ${tool.name} failed: ${text || "it gave no reason"}`;
    throw new CallError(answeredFailure(text, message, tool.annotations?.openWorldHint === false));
  }
  return dataIn(fromSdk({ content, structuredContent }));
}
