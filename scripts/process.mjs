import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Runs a set-up step, and ends this process if it fails. Its output goes to standard error, to keep pipes clean. */
export function runStep(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (error) console.error(`Could not run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

export function runNpm(args, cwd) {
  // On Windows npm is a batch file, which only a shell can start.
  runStep("npm", args, { cwd, shell: process.platform === "win32" });
}
