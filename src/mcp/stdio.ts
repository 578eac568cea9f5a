import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import type { JSONRPCMessage, McpServerFactory } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { incoming, MAX_MESSAGE_BYTES, outgoing } from "../handlers/mcp/long-numbers.js";

export interface Streams {
  input: Readable;
  output: Writable;
  onError(error: Error): void;
}

/** Serves one client until it closes its end. `onMessage` sees each message before the server does. */
export async function serveOnStdio(
  createServer: McpServerFactory,
  { input, output, onError }: Streams,
  onMessage?: (message: JSONRPCMessage) => void,
): Promise<void> {
  const messages = incoming(input);
  const transport = new StdioServerTransport(messages, outgoing(output), { maxBufferSize: MAX_MESSAGE_BYTES });
  const handle = serveStdio(createServer, { transport, onerror: onError });
  const deliver = transport.onmessage;
  transport.onmessage = (message) => {
    onMessage?.(message);
    deliver?.(message);
  };
  await finished(messages).catch(onError);
  await handle.close();
}
