import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export interface RecordedRequest {
  method: string;
  /** The path and query, exactly as sent. */
  url: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
  bytes: Buffer;
  /** The body, if it is JSON. */
  json: unknown;
  /** Equal for requests that shared a connection. */
  clientPort: number | undefined;
}

export interface LoopbackReply {
  status?: number;
  headers?: Record<string, string | string[]>;
  json?: unknown;
  body?: string | Buffer;
}

/** `"reset"` drops the connection. `"hang"` leaves the response to the responder, or unanswered. */
export type LoopbackAnswer = LoopbackReply | "reset" | "hang";
export type Responder = (
  request: RecordedRequest,
  response: ServerResponse,
) => LoopbackAnswer | Promise<LoopbackAnswer>;

export interface Loopback {
  /** Such as `http://127.0.0.1:49152`, with no slash at the end. */
  url: string;
  /** In the order in which they arrived. */
  requests: RecordedRequest[];
  close(): Promise<void>;
}

/** Starts an HTTP server on a free loopback port. A responder that throws answers 500. */
export async function startLoopback(respond: Responder = () => ({ json: {} })): Promise<Loopback> {
  const requests: RecordedRequest[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const chunks: Buffer[] = [];
      for await (const chunk of incoming) chunks.push(chunk);
      const bytes = Buffer.concat(chunks);
      const body = bytes.toString();
      const { method = "", url = "", headers, socket } = incoming;
      const [path = "", ...rest] = url.split("?");
      const query = new URLSearchParams(rest.join("?"));
      const request = {
        method,
        url,
        path,
        query,
        headers,
        body,
        bytes,
        json: jsonOf(body),
        clientPort: socket.remotePort,
      };
      requests.push(request);
      send(await respond(request, response), response);
    } catch (error) {
      send({ status: 500, body: String(error) }, response);
    }
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = (): Promise<void> =>
    new Promise((resolve) => {
      server.close(() => resolve());
      server.closeAllConnections();
    });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}

function send(answer: LoopbackAnswer, response: ServerResponse): void {
  if (answer === "hang") return;
  if (answer === "reset" || response.headersSent) return void response.destroy();
  const { status = 200, headers, json, body } = answer;
  response.writeHead(status, { ...(json === undefined ? {} : { "content-type": "application/json" }), ...headers });
  response.end(json === undefined ? body : JSON.stringify(json));
}

function jsonOf(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
