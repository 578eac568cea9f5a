import { type Dirent, lstatSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { isRefused } from "../../model/failure.js";
import type { Protection } from "../../policy/protection.js";
import type { Folder } from "./folder.js";
import { NOT_SEARCHED, SecretFileError, secretTestFor } from "./secret-files.js";
import { refusingFileErrors } from "./text-files.js";

const MOST = { entries: 500, characters: 20_000, matches: 100, matchLength: 200, files: 20_000 };

function entriesOf(folder: Folder, protection: Protection, path: string): Dirent[] {
  return readdirSync(join(folder.root, path), { withFileTypes: true })
    .filter(({ name }) => !protection.isStore(join(path, name)))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function listFolder(folder: Folder, path: string, offset: number): object {
  folder.locateFolder(path);
  const all = entriesOf(folder, folder.protection(), path);
  const end = offset + MOST.entries;
  const entries = all.slice(offset, end).map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name));
  return { entries, ...(end < all.length && { nextOffset: end }) };
}

export function readPage(folder: Folder, path: string, offset: number): object {
  folder.locate(path, "read");
  const text = folder.read(path);
  const end = offset + MOST.characters;
  return { text: text.slice(offset, end), ...(end < text.length && { nextOffset: end }) };
}

/** What cannot be read is passed over: one binary file or locked folder should not end a search. */
function orNothing<Result>(path: string, read: () => Result, onSecret?: () => void): Result | undefined {
  try {
    return refusingFileErrors(path, read);
  } catch (error) {
    if (error instanceof SecretFileError) onSecret?.();
    if (isRefused(error)) return undefined;
    throw error;
  }
}

/** Throws if the file is one to ask about. Any other problem is left for the call itself to report. */
export function requireNoSecret(folder: Folder, path: string): void {
  orNothing(
    path,
    () => folder.read(path),
    () => {
      throw new SecretFileError(path);
    },
  );
}

/** It follows no link. */
function* filesUnder(folder: Folder, protection: Protection, path: string): Generator<string> {
  for (const entry of orNothing(path, () => entriesOf(folder, protection, path)) ?? []) {
    const child = posix.join(path, entry.name);
    if (entry.isFile()) yield child;
    else if (entry.isDirectory() && !NOT_SEARCHED.has(entry.name)) yield* filesUnder(folder, protection, child);
  }
}

export async function searchFolder(
  folder: Folder,
  { path, text }: { path: string; text: string },
  { mayRead, signal }: { mayRead: (path: string) => boolean; signal: AbortSignal },
): Promise<object> {
  const isFile = refusingFileErrors(path, () => lstatSync(folder.locate(path, "read")).isFile());
  const wanted = text.toLowerCase();
  const matches: { path: string; line: number; text: string }[] = [];
  const isSecret = secretTestFor(folder.root);
  // Named whether or not they match, or a search could guess at them a character at a time.
  const secrets: string[] = [];
  const noteSecret = (file: string): void => {
    if (secrets.length < MOST.matches && mayRead(file)) secrets.push(file);
  };
  const result = (truncated: boolean): object => ({
    matches,
    ...(truncated && { truncated }),
    ...(secrets.length > 0 && { secretFilesNotSearched: secrets }),
  });
  let seen = 0;
  for (const file of isFile ? [path] : filesUnder(folder, folder.protection(), path)) {
    if (++seen > MOST.files) return result(true);
    if (seen % 100 === 0) await breathe(undefined, { signal });
    const content = orNothing(
      file,
      () => folder.read(file, isSecret),
      () => noteSecret(file),
    );
    if (!content?.toLowerCase().includes(wanted) || !mayRead(file)) continue;
    for (const [position, line] of content.split("\n").entries()) {
      if (!line.toLowerCase().includes(wanted)) continue;
      if (matches.length === MOST.matches) return result(true);
      matches.push({ path: file, line: position + 1, text: line.slice(0, MOST.matchLength) });
    }
  }
  return result(false);
}
