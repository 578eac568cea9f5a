/**
 * The MCP SDK reads with `JSON.parse` and writes with `JSON.stringify`, which round. So a long number passes through it
 * as a marked string: the wire's text is marked on its way in and unmarked on its way out, and so are Rumo's values.
 */

import { Readable, Writable } from "node:stream";
import { isPlainJson } from "../../model/codec.js";
import { holdsMark, markLongNumbers, reviveNumbers, stringifyJson, unmarkNumbers } from "../../model/json.js";
import { decodeText } from "../../model/text.js";
import { charsetOf } from "../http/media-type.js";

export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

export function forSdk<Value>(value: Value): Value {
  return isPlainJson(value) ? value : JSON.parse(markLongNumbers(stringifyJson(value)));
}

export function fromSdk<Value>(value: Value, read?: (digits: string) => unknown): Value {
  return holdsMark(value) ? (reviveNumbers(JSON.stringify(value), read) as Value) : value;
}

type Bytes = AsyncIterable<Uint8Array>;

/** For JSON and for a stream of events, whose `id:` lines are not JSON. No string of JSON spans two lines. */
export function incoming(source: Bytes, charset?: string): Readable {
  return Readable.from(markedLines(source, charset), { objectMode: false });
}

export function outgoing(target: Writable): Writable {
  const unmarking = new Writable({
    decodeStrings: false,
    write: (message: string, _, done) => void target.write(unmarkNumbers(message), done),
  });
  target.on("error", (error) => unmarking.destroy(error));
  return unmarking;
}

export function withLongNumbers(send: typeof fetch): typeof fetch {
  return async (url, init) => {
    // A tool may ask for an argument to be repeated in a header.
    const headers = [...new Headers(init?.headers)].map(([name, value]): [string, string] => [
      name,
      unmarkNumbers(value),
    ]);
    const body = typeof init?.body === "string" ? unmarkNumbers(init.body) : init?.body;
    const response = await send(url, { ...init, headers, body });
    if (!response.ok || response.body === null) return response;
    const charset = charsetOf(response.headers.get("content-type") ?? undefined);
    return new Response(Readable.toWeb(incoming(response.body, charset)) as ReadableStream, response);
  };
}

async function* markedLines(source: Bytes, charset: string | undefined): AsyncGenerator<string> {
  let pieces: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of source) {
    // Latin-1 keeps each byte's place.
    const text = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString("latin1");
    for (const { index, 0: piece } of text.matchAll(/[^\r\n]+[\r\n]?|[\r\n]/g)) {
      pieces.push(chunk.subarray(index, index + piece.length));
      bytes += piece.length;
      if (bytes > MAX_MESSAGE_BYTES) throw new Error(`A message is over ${MAX_MESSAGE_BYTES} bytes`);
      if (!/[\r\n]/.test(piece.slice(-1))) continue;
      yield marked(Buffer.concat(pieces), charset);
      [pieces, bytes] = [[], 0];
    }
  }
  yield marked(Buffer.concat(pieces), charset);
}

/** The SDK would put U+FFFD in the place of bytes that do not decode, and that would then be written. */
function marked(bytes: Buffer, charset: string | undefined): string {
  const line = decodeText(bytes, charset);
  if (line !== undefined) return /^(id|event|retry):/.test(line) ? line : markLongNumbers(line);
  // With no string in it, it is a server's noise.
  if (!bytes.includes('"')) return "";
  throw new Error(`A message is not text in ${charset ?? "UTF-8"}`);
}
