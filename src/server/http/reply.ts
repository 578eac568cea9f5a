import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { jsonText } from "../../model/json.js";

export const JSON_HEADERS = { "content-type": "application/json" };
export const PRIVATE_HEADERS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

type Headers = Readonly<Record<string, string>>;

/** A whole answer. It goes straight to the socket: making a web `Response` costs more than most requests do. */
export class Reply {
  readonly status: number;
  /** A long one is in pieces. */
  private readonly text: string | readonly Buffer[];
  private readonly headers: Headers;

  constructor(text: string | readonly Buffer[], status: number, headers: Headers) {
    this.text = text;
    this.status = status;
    this.headers = headers;
  }

  send(outgoing: ServerResponse): Response {
    const { text } = this;
    const length =
      typeof text === "string" ? Buffer.byteLength(text) : text.reduce((sum, each) => sum + each.length, 0);
    outgoing.writeHead(this.status, { ...PRIVATE_HEADERS, ...this.headers, "content-length": length });
    if (typeof text === "string") outgoing.end(text);
    // It fails only if the caller has gone.
    else pipeline(text, outgoing).catch(() => undefined);
    return RESPONSE_ALREADY_SENT;
  }

  toResponse(): Response {
    return new Response(typeof this.text === "string" ? this.text : Buffer.concat(this.text), {
      status: this.status,
      headers: { ...PRIVATE_HEADERS, ...this.headers },
    });
  }
}

export function jsonReply(body: unknown, status = 200, headers?: Headers): Reply {
  return new Reply(jsonText(body), status, { ...JSON_HEADERS, ...headers });
}
