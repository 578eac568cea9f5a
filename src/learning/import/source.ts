import { isUtf8 } from "node:buffer";
import { messageOf, RumoError } from "../../model/diagnostic.js";
import { decoderFor, decodeText } from "../../model/text.js";
import { invalidOption } from "../../operations/identity.js";
import { type ByteSource, openBytes } from "./bytes.js";

/** Enough to see a title, a header and some rows. */
const HEAD_BYTES = 1 << 16;
/** A declaration that can be read as ASCII is not in UTF-16, whatever it says. */
const XML_ENCODING = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["'](?!utf-?16)([\w.:-]+)/i;
const ENCODING_HINT =
  "Name its encoding, such as --encoding windows-1252 (Excel's CSV in the West), shift_jis or utf-16le.";

export interface TextSource {
  /** The first of `chunks`. */
  head: string;
  /** From the start, each time. */
  chunks(): AsyncIterable<string>;
  /** Of the file as it is on disk. */
  bytes: { read: number; total: number };
  close(): Promise<void>;
}

export function fileError(file: string, code: string, message: string, hint?: string, line?: number): RumoError {
  return new RumoError("invalid", code, message, [{ code, message, file, line, hint }]);
}

function unreadable(file: string, error: unknown): RumoError {
  if (error instanceof RumoError) return error;
  return fileError(file, "INVALID_FILE", `${file} cannot be read: ${messageOf(error)}.`);
}

function isEncoding(name: string | undefined): boolean {
  return decodeText(new Uint8Array(), name) !== undefined;
}

/** It decodes the whole file first, so that nothing is imported under an encoding that later proves wrong. */
export async function openText(file: string, encoding: string | undefined): Promise<TextSource> {
  if (!isEncoding(encoding)) {
    const known = "Use a name such as utf-8, windows-1252, shift_jis or utf-16le";
    throw invalidOption("encoding", `(--encoding) cannot be ${JSON.stringify(encoding)}. ${known}`);
  }
  let source: ByteSource | undefined;
  try {
    source = await openBytes(file);
    return await textOf(file, source, encoding);
  } catch (error) {
    await source?.close();
    throw unreadable(file, error);
  }
}

async function textOf(file: string, source: ByteSource, given: string | undefined): Promise<TextSource> {
  let start: Buffer = Buffer.alloc(0);
  for await (start of withHead(source.read())) break;
  const signature = start.toString("latin1", 0, 1000);
  if (signature.startsWith("PK\x03\x04") || signature.startsWith("\xd0\xcf\x11\xe0")) {
    throw fileError(file, "INVALID_FILE", `${file} is a workbook or a zip archive.`, "Save it as CSV, or unpack it.");
  }
  const refusal = (problem: string, line?: number): RumoError =>
    fileError(file, "INVALID_FILE", `${file} ${problem}, so nothing was imported. ${ENCODING_HINT}`, undefined, line);
  const stated = given ?? XML_ENCODING.exec(signature)?.[1];
  if (!isEncoding(stated)) throw refusal(`states the unknown encoding "${stated}"`);
  const { encoding } = decoderFor(start, stated);

  if (!(await isText(source.read(), encoding))) {
    const line = encoding.startsWith("utf-16") ? undefined : await firstBadPiece(lines(source.read()), encoding);
    throw refusal(`is not valid ${encoding.toUpperCase()}${line === undefined ? "" : ` at line ${line}`}`, line);
  }
  const head = decoderFor(start, encoding).decode(start, { stream: true });
  if (/[^\0]\0[^\0]\0[^\0]\0/.test(head.slice(0, 1000))) throw refusal(`is full of NULs as ${encoding.toUpperCase()}`);

  const bytes = { read: 0, total: source.size };
  const onProgress = (read: number): void => {
    bytes.read = read;
  };
  async function* chunks(): AsyncGenerator<string> {
    const decoder = decoderFor(start, encoding);
    try {
      for await (const chunk of withHead(source.read(onProgress))) yield decoder.decode(chunk, { stream: true });
    } catch (error) {
      throw unreadable(file, error);
    }
  }
  return { head, chunks, bytes, close: source.close };
}

/** The same bytes, with a first chunk that holds the head. */
async function* withHead(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const piece: Buffer = head === undefined ? chunk : Buffer.concat([head, chunk]);
    head = head !== undefined && piece.length < HEAD_BYTES ? piece : undefined;
    if (head === undefined) yield piece;
  }
  if (head !== undefined) yield head;
}

/** UTF-8 is checked without making text of it, which is several times quicker. */
async function isText(chunks: AsyncIterable<Buffer>, encoding: string): Promise<boolean> {
  if (encoding !== "utf-8") return (await firstBadPiece(chunks, encoding)) === undefined;
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = rest.length === 0 ? chunk : Buffer.concat([rest, chunk]);
    // The last character may go on in the next chunk. It begins at most three bytes back, with two set bits.
    const begun = [1, 2, 3].find((back) => (bytes[bytes.length - back] ?? 0) >= 0xc0) ?? 0;
    if (!isUtf8(bytes.subarray(0, bytes.length - begun))) return false;
    rest = bytes.subarray(bytes.length - begun);
  }
  return isUtf8(rest);
}

/** Counting from 1, the piece that does not decode, if there is one. */
async function firstBadPiece(pieces: AsyncIterable<Buffer>, encoding: string): Promise<number | undefined> {
  const decoder = decoderFor(new Uint8Array(), encoding);
  const decodes = (piece?: Buffer): boolean => {
    try {
      decoder.decode(piece, { stream: piece !== undefined });
      return true;
    } catch {
      return false;
    }
  };
  let number = 0;
  for await (const piece of pieces) {
    number += 1;
    if (!decodes(piece)) return number;
  }
  return decodes() ? undefined : number;
}

async function* lines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let line: Buffer[] = [];
  for await (const chunk of chunks) {
    let from = 0;
    for (let end = chunk.indexOf(10) + 1; end > 0; end = chunk.indexOf(10, from) + 1) {
      yield Buffer.concat([...line, chunk.subarray(from, end)]);
      line = [];
      from = end;
    }
    line.push(chunk.subarray(from));
  }
  yield Buffer.concat(line);
}
