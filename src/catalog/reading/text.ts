import { readFileSync, statSync } from "node:fs";
import { messageOf } from "../../model/diagnostic.js";
import { decodeText } from "../../model/text.js";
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

export function readText(file: string): string {
  return textOfFile(readBytes(file));
}

/** UTF-8, or what a byte-order mark states. The text has no mark, and `\n` ends its lines. */
export function textOfFile(bytes: Buffer): string {
  const decoded = decodeText(bytes);
  // What does not decode is read only to find the place.
  const text = (decoded ?? bytes.toString()).replace(/^\uFEFF+/, "");
  const fault = text.search(decoded === undefined ? /[\0\uFFFD]/ : /\0/);
  if (fault >= 0) {
    // Legacy code pages cannot be told apart, and a wrong guess would change what a guard compares with.
    const message =
      text[fault] === "\0"
        ? "It holds a NUL character, so it is not text, or is UTF-16 with no byte-order mark."
        : "It is not valid UTF-8.";
    throw new Unreadable("BAD_ENCODING", message, "Save the file as UTF-8.", positionAt(text, fault));
  }
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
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
