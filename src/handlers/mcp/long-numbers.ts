/**
 * The MCP SDK reads with `JSON.parse` and writes with `JSON.stringify`, which round. So a long number passes through it
 * as a marked string: the wire's text is marked on its way in and unmarked on its way out, and so are Rumo's values.
 */
import { Readable, Writable } from "node:stream";
import { markLongNumbers, reviveNumbers, stringifyJson, unmarkNumbers } from "../../model/json.js";

export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

export function forSdk<Value>(value: Value): Value {
  return JSON.parse(markLongNumbers(stringifyJson(value)));
}

export function fromSdk<Value>(value: Value, read?: (digits: string) => unknown): Value {
  return value === undefined ? value : (reviveNumbers(JSON.stringify(value), read) as Value);
}

type Bytes = AsyncIterable<Uint8Array>;

/** For JSON and for a stream of events, whose `id:` lines are not JSON. No string of JSON spans two lines. */
export function incoming(source: Bytes): Readable {
  const mark = (line: string): string => (/^(id|event|retry):/.test(line) ? line : markLongNumbers(line));
  return Readable.from(byLine(source, mark), { objectMode: false });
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
    return new Response(Readable.toWeb(incoming(response.body)) as ReadableStream, response);
  };
}

/** Latin-1 keeps every byte as it is, and numbers and marks are ASCII. */
async function* byLine(source: Bytes, change: (line: string) => string): AsyncGenerator<Buffer> {
  let rest = "";
  for await (const chunk of source) {
    const [first = "", ...others] = Buffer.from(chunk)
      .toString("latin1")
      .split(/(?<=[\r\n])/);
    const lines = [rest + first, ...others];
    rest = /[\r\n]/.test((others.at(-1) ?? first).slice(-1)) ? "" : (lines.pop() ?? "");
    if (rest.length > MAX_MESSAGE_BYTES) throw new Error(`A message is over ${MAX_MESSAGE_BYTES} bytes`);
    if (lines.length > 0) yield Buffer.from(lines.map(change).join(""), "latin1");
  }
  yield Buffer.from(change(rest), "latin1");
}
