import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runNpm } from "./process.mjs";

function readJson(file) {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

function hasAllThatIsLocked(folder) {
  // npm writes this file last, so an interrupted install has none.
  if (!existsSync(join(folder, "node_modules", ".package-lock.json"))) return false;
  const locked = Object.entries(readJson(join(folder, "package-lock.json"))?.packages ?? {});
  return locked.every(([path, wanted]) => {
    if (!path.startsWith("node_modules/") || wanted.link) return true;
    const installed = readJson(join(folder, path, "package.json"));
    if (installed === undefined) return wanted.optional || wanted.devOptional;
    return installed.version.replace(/^v/, "") === wanted.version;
  });
}

/** Installs the packages of `folder`, unless they already match its lock file. */
export function installIfNeeded(folder, notice) {
  if (hasAllThatIsLocked(folder)) return;
  console.error(notice);
  const isFresh = !existsSync(join(folder, "node_modules")) && existsSync(join(folder, "package-lock.json"));
  // `npm ci` empties node_modules first, which would throw a compiled addon away.
  const command = isFresh ? ["ci"] : ["install", "--no-save"];
  runNpm([...command, "--include=dev", "--no-audit", "--no-fund"], folder);
}
