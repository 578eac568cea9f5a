import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline, Readable } from "node:stream";
import { TextDecoder } from "node:util";
import { createGunzip } from "node:zlib";
import { messageOf, RumoError } from "../../model/diagnostic.js";

const CHUNK_BYTES = 1 << 18;
/** Enough to see a title, a header and some rows. */
const HEAD_BYTES = 1 << 16;

export interface TextSource {
  /** The beginning of `chunks`. */
  head: string;
  chunks: AsyncIterable<string>;
  /** Of the file as it is on disk. A pipe has no total. */
  bytes: { read: number; total?: number };
  close(): void;
}

export function fileError(file: string, code: string, message: string, hint?: string, line?: number): RumoError {
  return new RumoError("invalid", code, message, [{ code, message, file, line, hint }]);
}

/** Reads a file once, from start to end, so it may be a pipe. Its content, not its name, says how it is packed. */
export async function openText(file: string): Promise<TextSource> {
  const unreadable = (error: unknown): RumoError =>
    error instanceof RumoError
      ? error
      : fileError(file, "INVALID_FILE", `${file} cannot be read: ${messageOf(error)}.`);
  const stream = file === "-" ? process.stdin : createReadStream(file, { highWaterMark: CHUNK_BYTES });
  const bytes: TextSource["bytes"] = { read: 0 };
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of stream) {
      bytes.read += chunk.length;
      yield chunk;
    }
  }
  try {
    let { head, all } = await peek(counted());
    if (head[0] === 0x1f && head[1] === 0x8b) {
      const unzipped = pipeline(
        Readable.from(all, { highWaterMark: 1 }),
        createGunzip({ chunkSize: CHUNK_BYTES }),
        () => {},
      );
      ({ head, all } = await peek(unzipped));
    }
    if (file !== "-") bytes.total = (await stat(file)).size || undefined;
    const encoding = encodingOf(file, head);
    const chunks = decoded(all, encoding, unreadable);
    return { head: new TextDecoder(encoding).decode(head), chunks, bytes, close: () => void stream.destroy() };
  } catch (error) {
    stream.destroy();
    throw unreadable(error);
  }
}

async function peek(source: AsyncIterable<Buffer>): Promise<{ head: Buffer; all: AsyncIterable<Buffer> }> {
  const iterator = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all(): AsyncGenerator<Buffer> {
    yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head, all: all() };
}

function encodingOf(file: string, head: Buffer): string {
  const [first, second] = head;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf-16be";
  if (head.subarray(0, 4).toString("latin1") === "PK\x03\x04" || (first === 0xd0 && second === 0xcf)) {
    throw fileError(file, "INVALID_FILE", `${file} is a workbook or a zip archive.`, "Save it as CSV, or unpack it.");
  }
  return "utf-8";
}

/** Text that has been plain ASCII and then is not UTF-8 is what Excel saves on Windows. */
async function* decoded(
  source: AsyncIterable<Buffer>,
  encoding: string,
  unreadable: (error: unknown) => RumoError,
): AsyncGenerator<string> {
  let decoder = new TextDecoder(encoding);
  let isDecided = encoding !== "utf-8";
  try {
    for await (const chunk of source) {
      let text = decoder.decode(chunk, { stream: true });
      if (!isDecided && text.length > 0 && Buffer.byteLength(text) !== text.length) {
        isDecided = true;
        if (!/[\u0080-\ufffc]/.test(text) && !chunk.includes("\uFFFD")) {
          decoder = new TextDecoder("windows-1252");
          text = decoder.decode(chunk, { stream: true });
        }
      }
      yield text;
    }
    yield decoder.decode();
  } catch (error) {
    throw unreadable(error);
  }
}
