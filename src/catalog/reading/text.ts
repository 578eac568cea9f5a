import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { messageOf } from "../../model/diagnostic.js";
import type { Position } from "../place.js";
import { MAX_FILE_BYTES, Unreadable } from "./unreadable.js";

export function readBytes(file: string): Buffer {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Unreadable("UNREADABLE_FILE", `${file} is not a file.`, "Name a regular file.");
    if (stats.size <= MAX_FILE_BYTES) return readFileSync(file);
    const message = `${file} is larger than ${MAX_FILE_BYTES / 1024 / 1024} MiB.`;
    throw new Unreadable("FILE_TOO_LARGE", message, "Split it with `include`.");
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    if ((error as NodeJS.ErrnoException).code === "ENOENT") {
      const hint = "Check the path. One inside a catalog is relative to the file that holds it.";
      throw new Unreadable("FILE_NOT_FOUND", `${file} does not exist.`, hint);
    }
    throw new Unreadable("UNREADABLE_FILE", `${file} cannot be read: ${messageOf(error)}`, "Check its permissions.");
  }
}

/** The text of a UTF-8 or UTF-16 file, with no byte-order mark and with `\n` ending its lines. */
export function readText(file: string): string {
  const text = decode(readBytes(file)).replace(/^\uFEFF+/, "");
  const nul = text.indexOf("\0");
  if (nul >= 0)
    throw badEncoding("It holds a NUL character, so it is not UTF-8 or UTF-16 text.", positionAt(text, nul));
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

function decode(bytes: Buffer): string {
  const encoding = utf16Order(bytes);
  if (encoding !== undefined) {
    try {
      return new TextDecoder(encoding, { fatal: true }).decode(bytes);
    } catch {
      throw badEncoding("It starts as UTF-16 but is not valid UTF-16.", { line: 1 });
    }
  }
  const text = bytes.toString("utf8");
  if (isUtf8(bytes)) return text;
  // Legacy code pages cannot be told apart, and a wrong guess would change what a guard compares with.
  throw badEncoding("It is not valid UTF-8.", positionAt(text, text.indexOf("\uFFFD")));
}

/** Without a mark, a catalog still starts with an ASCII character, whose other byte is zero. */
function utf16Order([first, second]: Buffer): "utf-16le" | "utf-16be" | undefined {
  if ((first === 0xff && second === 0xfe) || second === 0) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || first === 0) return "utf-16be";
  return undefined;
}

function badEncoding(message: string, position: Position): Unreadable {
  return new Unreadable("BAD_ENCODING", message, "Save the file as UTF-8.", position);
}

export function positionAt(text: string, offset: number): Position {
  return lineIndex(text)(offset);
}

/** Turns offsets into positions, each in logarithmic time. */
export function lineIndex(text: string): (offset: number) => Position {
  const starts = [0];
  for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) starts.push(end + 1);
  return (offset) => {
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}
