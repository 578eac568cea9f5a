// Makes a checkout ready to build. It does nothing when it already is.
import { spawnSync } from "node:child_process";
import { installIfNeeded } from "./dependencies.mjs";
import { root, runNpm } from "./process.mjs";

function sqliteLoads() {
  const probe = 'new (require("better-sqlite3"))(":memory:")';
  return spawnSync(process.execPath, ["-e", probe], { cwd: root }).status === 0;
}

installIfNeeded(root, "Installing dependencies. Where SQLite has to be compiled, this takes a few minutes, once.");

if (!sqliteLoads()) {
  console.error("SQLite's addon is missing or was built for another Node.js. Rebuilding it.");
  runNpm(["rebuild", "better-sqlite3", "--ignore-scripts=false"], root);
}
