import type { McpHttpHandler, McpServerFactory } from "@modelcontextprotocol/server";
import { forSdk } from "../../handlers/mcp/long-numbers.js";
import type { Call } from "./route.js";

/** Answers one MCP request with a server of its own, so that nothing of one caller's can reach the next. */
export async function answerMcp(
  { body, context }: Call,
  createServer: McpServerFactory,
  /** Given for a request that may stay open to hear of changes. */
  listen?: (handler: McpHttpHandler) => void,
): Promise<Response> {
  const { createMcpHandler } = await import("@modelcontextprotocol/server");
  const handler = createMcpHandler(createServer, { maxSubscriptions: listen === undefined ? 0 : 1 });
  context.env.outgoing.once("close", () => handler.close().catch(() => undefined));
  listen?.(handler);
  // The body has been read already, within the service's limits.
  const { url, method, headers } = context.req.raw;
  return handler.fetch(new Request(url, { method, headers }), { parsedBody: forSdk(body) });
}
