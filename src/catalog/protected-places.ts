import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import type { Catalog } from "../model/catalog.js";
import { PROTECTED_NAMES, Protection, STORE_FOLDER } from "../policy/protection.js";
import { ruleFilesOf } from "./rule-files.js";

const DATABASE_COMPANIONS = ["", "-wal", "-shm", "-journal"];
const NOT_A_FILE = /^:memory:$|:\/\//;
/** As many as a system follows before it reports a loop. */
const MOST_LINKS = 40;

/** Where a write to an absolute path would land. The path need not exist, and nor need the target of a link in it. */
export function realPlace(path: string, budget = { links: MOST_LINKS }): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
  }
  const parent = realPlace(dirname(path), budget);
  const place = join(parent, basename(path));
  const target = linkTarget(place);
  if (target === undefined || budget.links-- <= 0) return place;
  // Not `resolve`, which would cancel a ".." against a name that is itself a link.
  return realPlace(isAbsolute(target) ? target : parent + sep + target, budget);
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

function spellingsOf(path: string): string[] {
  return [path, realPlace(path)];
}

/** The files of the store at `db`. One in memory or on a server has none. */
export function databaseFiles(db: string | undefined): string[] {
  if (db === undefined || NOT_A_FILE.test(db)) return [];
  return spellingsOf(resolve(db)).flatMap((path) => DATABASE_COMPANIONS.map((ending) => path + ending));
}

/** What is protected as the disk stands now. A link can be moved, so the answer is not one to keep. */
export function protectionOf(root: string, catalog: Catalog | undefined, db: string | undefined): Protection {
  // A protected name may be a link to a place with an ordinary one.
  const named = PROTECTED_NAMES.map((name) => join(root, name));
  const rules = [...(catalog === undefined ? [] : ruleFilesOf(catalog)), ...named];
  const store = [...databaseFiles(db), ...spellingsOf(join(root, STORE_FOLDER))];
  return new Protection(root, { rules: rules.flatMap(spellingsOf), store });
}
