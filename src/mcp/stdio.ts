import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Rumo } from "../rumo.js";
import { createMcpServer, type McpOptions } from "./server.js";

export interface Streams {
  input: Readable;
  output: Writable;
  onError(error: Error): void;
}

/** Serves one client until it closes its end. */
export async function serveMcp(rumo: Rumo, options: McpOptions, { input, output, onError }: Streams): Promise<void> {
  const transport = new StdioServerTransport(input, output);
  const handle = serveStdio(() => createMcpServer(rumo, options), { transport, onerror: onError });
  await finished(input, { writable: false }).catch(onError);
  await handle.close();
}
