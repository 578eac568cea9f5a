import type { IncomingMessage } from "node:http";
import { holdsCredentials } from "../model/url.js";
import { PLAIN_HEADERS } from "./http/headers.js";
import { redirectTarget } from "./http/redirects.js";
import { connectionFailure, headersOf, Transport } from "./http/transport.js";

const WITHOUT_BODY = new Set([204, 205, 304]);
const DEFAULT_HEADERS = { ...PLAIN_HEADERS, accept: "*/*" };
/** The body is handed on as it comes, and a compressor on the way could hold back a stream's events. */
const UNCOMPRESSED = { "accept-encoding": "identity" };

/** It keeps no connection open, so it needs no closing. */
const transport = new Transport();

/**
 * `fetch` for the SDKs that take one. Unlike Node's, it uses the proxies that the environment names, and only the
 * caller's signal ends a wait. It sends one request, once: a redirect is returned and never followed.
 * When it fails, the error's `cause` is a `CallError` whose `delivery` says whether anything was sent.
 */
export const outboundFetch: typeof fetch = async (input, init) => {
  // A request's own signal stops following the caller's once the request has been garbage-collected.
  const signal = init?.signal ?? (input instanceof Request ? input.signal : new AbortController().signal);
  const url = new URL(input instanceof Request ? input.url : input);
  if (holdsCredentials(url)) throw new TypeError("A URL cannot hold a user name or password");
  const request = new Request(input, { ...init, signal: null });
  const body = request.body === null ? undefined : Buffer.from(await request.arrayBuffer());
  const headers = { ...DEFAULT_HEADERS, ...Object.fromEntries(request.headers), ...UNCOMPRESSED };
  const failed = (cause: unknown): unknown =>
    signal.aborted ? signal.reason : new TypeError("fetch failed", { cause });

  const incoming = await transport
    .open({ method: request.method, url, headers, body }, { signal, newConnection: true })
    .catch((error: unknown) => Promise.reject(failed(error)));
  const reply = { status: incoming.statusCode ?? 0, headers: headersOf(incoming) };
  try {
    if (request.redirect === "error" && redirectTarget(reply) !== undefined) throw new Error("unexpected redirect");
    const isEmpty = WITHOUT_BODY.has(reply.status) || request.method === "HEAD";
    if (isEmpty) incoming.resume();
    const stream = isEmpty ? null : streamOf(incoming, (error) => failed(connectionFailure(error, true)));
    const response = new Response(stream, { ...reply, statusText: incoming.statusMessage });
    return Object.defineProperty(response, "url", { value: url.href });
  } catch (error) {
    incoming.destroy();
    throw failed(error);
  }
};

function streamOf(incoming: IncomingMessage, failed: (error: unknown) => unknown): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Buffer> = incoming[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await chunks.next().catch((error: unknown) => Promise.reject(failed(error)));
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void incoming.destroy(),
  });
}
