import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { lstat, readdir, readlink } from "node:fs/promises";
import { join } from "node:path";

const MOST_FILES = 200_000;

interface FileState {
  /** Changes whenever the file may have. No program can set its change time back. */
  stamp: string;
  content: string;
}

export type FolderState = ReadonlyMap<string, FileState>;

/** Every file under `root`, by relative path. Links are not followed. A file whose stamp is as in `earlier` is not read. */
export async function stateOf(root: string, ignored: ReadonlySet<string>, earlier?: FolderState): Promise<FolderState> {
  const files = new Map<string, FileState>();
  const folders = [""];
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      const name = folder + entry.name;
      if (entry.isDirectory()) folders.push(`${name}/`);
      else if (!ignored.has(join(root, name))) files.set(name, await fileState(join(root, name), earlier?.get(name)));
      if (files.size > MOST_FILES) throw new Error(`The worker's folder holds over ${MOST_FILES} files`);
    }
  }
  return files;
}

async function fileState(path: string, earlier: FileState | undefined): Promise<FileState> {
  const stats = await lstat(path, { bigint: true });
  const stamp = [stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join();
  if (earlier?.stamp === stamp) return earlier;

  const hash = createHash("sha256").update(`${stats.mode} `);
  if (stats.isSymbolicLink()) hash.update(await readlink(path));
  if (stats.isFile()) for await (const chunk of createReadStream(path)) hash.update(chunk);
  return { stamp, content: hash.digest("hex") };
}

/** The files that were made, changed or removed. */
export function touchedBetween(before: FolderState, after: FolderState): string[] {
  const names = new Set([...before.keys(), ...after.keys()]);
  return [...names].filter((name) => before.get(name)?.content !== after.get(name)?.content).sort();
}
