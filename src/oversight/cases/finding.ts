import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { findCatalog, isFile } from "../../catalog/load.js";
import { messageOf, RumoError } from "../../model/diagnostic.js";

const TEST_FILE = /^[^.].*\.test\.ya?ml$/is;

export interface Found {
  files: string[];
  otherCatalogs: string[];
}

/** The files that are named, and the test files in and below the folders that are. A folder with none is an error. */
export function findTestFiles(paths: readonly string[], catalogFolder: string): Found {
  const files = new Set<string>();
  const otherCatalogs = new Set<string>();

  function* filesBelow(folder: string): Generator<string> {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (TEST_FILE.test(entry.name) && !entry.isDirectory()) yield path;
      if (!entry.isDirectory() || entry.name === "node_modules" || entry.name.startsWith(".")) continue;
      // Its cases are about that catalog.
      if (path !== catalogFolder && findCatalog(path) !== undefined) otherCatalogs.add(path);
      else yield* filesBelow(path);
    }
  }

  for (const path of paths.length === 0 ? [catalogFolder] : paths.map((given) => resolve(given))) {
    const found = isFolder(path) ? [...filesBelow(path)] : [path];
    if (found.length === 0) throw noTestFile(path, [...otherCatalogs]);
    for (const file of found) files.add(isFile(file) ? realpathSync(file) : file);
  }
  return { files: [...files], otherCatalogs: [...otherCatalogs] };
}

/** The catalog that a test file or a folder belongs to: the nearest at or above it. */
export function catalogAbove(path: string): string | undefined {
  for (let folder = resolve(path); ; folder = dirname(folder)) {
    const catalog = findCatalog(folder);
    if (catalog !== undefined || folder === dirname(folder)) return catalog;
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    throw new RumoError("invalid", "UNREADABLE_FILE", `${folder} cannot be searched for cases: ${messageOf(error)}`);
  }
}

function noTestFile(folder: string, [other]: readonly string[]): RumoError {
  const message = `There is no *.test.yaml in or below ${folder}, so nothing was tested.`;
  const hint = other === undefined ? "Write one, or name a file." : `${other} has its own catalog. Test that folder.`;
  return new RumoError("invalid", "NO_CASES", message, [{ code: "NO_CASES", message, hint }]);
}
