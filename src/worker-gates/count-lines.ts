import { createReadStream } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { RumoError } from "../model/diagnostic.js";

const SKIPPED_FOLDERS = new Set(["node_modules", ".git", ".rumo"]);
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;

/** Counts the text files among these paths and under them, each once. Links inside a folder are not followed. */
export async function countLines(paths: readonly string[]): Promise<{ path: string; lines: number }[]> {
  const counted = new Map<string, { path: string; lines: number }>();
  const queue = [...paths];
  for (const path of queue) {
    try {
      const stats = await stat(path);
      if (stats.isDirectory()) queue.push(...(await entriesOf(path)));
      const identity = stats.isFile() ? await realpath(path) : undefined;
      const lines = identity === undefined || counted.has(identity) ? undefined : await linesIn(path);
      if (identity !== undefined && lines !== undefined) counted.set(identity, { path, lines });
    } catch (error) {
      const message = `${path} cannot be read (${(error as NodeJS.ErrnoException).code}).`;
      throw new RumoError("invalid", "FILE_NOT_READ", message, [{ code: "FILE_NOT_READ", message, file: path }]);
    }
  }
  return [...counted.values()];
}

async function entriesOf(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile() || (entry.isDirectory() && !SKIPPED_FOLDERS.has(entry.name)))
    .map((entry) => join(folder, entry.name));
}

/** A line ends in LF, CRLF or CR, and the last needs no ending. A file with a NUL byte is no text, and has none. */
async function linesIn(path: string): Promise<number | undefined> {
  let lines = 0;
  let previous = LINE_FEED;
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    if (chunk.includes(0)) return undefined;
    for (const byte of chunk) {
      if (byte === CARRIAGE_RETURN || (byte === LINE_FEED && previous !== CARRIAGE_RETURN)) lines++;
      previous = byte;
    }
  }
  return previous === LINE_FEED || previous === CARRIAGE_RETURN ? lines : lines + 1;
}
