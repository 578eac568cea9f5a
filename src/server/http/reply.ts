import type { ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { jsonText } from "../../model/json.js";

export const JSON_HEADERS = { "content-type": "application/json" };
export const PRIVATE_HEADERS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

type Headers = Readonly<Record<string, string>>;

/** A whole answer. It goes straight to the socket: making a web `Response` costs more than most requests do. */
export class Reply {
  readonly status: number;
  private readonly text: string;
  private readonly headers: Headers;

  constructor(text: string, status: number, headers: Headers) {
    this.text = text;
    this.status = status;
    this.headers = headers;
  }

  send(outgoing: ServerResponse): Response {
    const headers = { ...PRIVATE_HEADERS, ...this.headers, "content-length": Buffer.byteLength(this.text) };
    outgoing.writeHead(this.status, headers).end(this.text);
    return RESPONSE_ALREADY_SENT;
  }

  toResponse(): Response {
    return new Response(this.text, { status: this.status, headers: { ...PRIVATE_HEADERS, ...this.headers } });
  }
}

export function jsonReply(body: unknown, status = 200, headers?: Headers): Reply {
  return new Reply(jsonText(body), status, { ...JSON_HEADERS, ...headers });
}
