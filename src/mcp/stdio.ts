import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { incoming, outgoing } from "../handlers/mcp/long-numbers.js";
import type { Context } from "../operations/context.js";
import { createMcpServer, type McpOptions } from "./server.js";

export interface Streams {
  input: Readable;
  output: Writable;
  onError(error: Error): void;
}

/** Serves one client until it closes its end. */
export async function serveMcp(
  context: Context,
  options: McpOptions,
  { input, output, onError }: Streams,
): Promise<void> {
  const messages = incoming(input);
  const transport = new StdioServerTransport(messages, outgoing(output));
  const handle = serveStdio(() => createMcpServer(context, options), { transport, onerror: onError });
  await finished(messages).catch(onError);
  await handle.close();
}
