import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { Refused } from "../../model/failure.js";
import { decodeText, encodings } from "../../model/text.js";

type MarkedEncoding = "utf-8" | "utf-16le" | "utf-16be" | null;

export const LARGEST_FILE = 2 * 1024 * 1024;
const BYTE_ORDER_MARK = "\ufeff";
/** Opening a pipe must not wait for a writer. */
const READING = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

/** Nothing says where a file's other names are, so one that has several may be outside the folder, or protected. */
export function requirePlainFile(stats: fs.Stats, path: string): void {
  if (!stats.isFile()) throw new Refused(`${path} is not a file.`);
  if (stats.nlink > 1) throw new Refused(`${path} is a hard link, which may lead outside the workspace.`);
}

/** The text keeps its byte-order mark, so that an edit does too. `path` is the name for messages. */
export function readText(place: string, path: string): string {
  const descriptor = fs.openSync(place, READING);
  try {
    const stats = fs.fstatSync(descriptor);
    requirePlainFile(stats, path);
    if (stats.size > LARGEST_FILE) throw new Refused(`${path} is larger than ${LARGEST_FILE} bytes.`);
    const bytes = fs.readFileSync(descriptor);
    const text = decodeText(bytes);
    if (text === undefined || text.includes("\0")) {
      throw new Refused(`${path} is not text in UTF-8, or in UTF-16 with a byte-order mark.`);
    }
    return encodings().getBOMEncoding(bytes) === null ? text : BYTE_ORDER_MARK + text;
  } finally {
    fs.closeSync(descriptor);
  }
}

function encodingOf(place: string): MarkedEncoding {
  const descriptor = fs.openSync(place, READING);
  try {
    const head = Buffer.alloc(2);
    fs.readSync(descriptor, head);
    return encodings().getBOMEncoding(head);
  } finally {
    fs.closeSync(descriptor);
  }
}

function encoded(text: string, encoding: MarkedEncoding): Buffer {
  if (encoding !== "utf-16le" && encoding !== "utf-16be") return Buffer.from(text);
  const bytes = Buffer.from(text.startsWith(BYTE_ORDER_MARK) ? text : BYTE_ORDER_MARK + text, "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

/** All or nothing: a crash leaves the old file or the new one. A file in UTF-16 stays so. */
export function replaceFile(place: string, text: string): void {
  const mode = fs.lstatSync(place, { throwIfNoEntry: false })?.mode;
  const bytes = encoded(text, mode === undefined ? null : encodingOf(place));
  fs.mkdirSync(dirname(place), { recursive: true });
  const temporary = join(dirname(place), `.rumo-${randomBytes(8).toString("hex")}.tmp`);
  try {
    fs.writeFileSync(temporary, bytes, { flag: "wx", mode, flush: true });
    if (mode !== undefined) fs.chmodSync(temporary, mode & 0o777);
    fs.renameSync(temporary, place);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** An error of the file system becomes a refusal, with no absolute path in it. */
export function refusingFileErrors<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    throw new Refused(code === "ENOENT" ? `${path} does not exist.` : `${path} cannot be used (${code}).`);
  }
}
