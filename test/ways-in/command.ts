import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { CATALOG } from "./bank.js";
import type { Setting } from "./way-in.js";

export const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const BANK_SERVER = fileURLToPath(new URL("./bank-server.mjs", import.meta.url));

/** Writes the suite's catalog again, with an MCP server that has those tools of the bank. The store stays the same. */
export function catalogWithServer({ catalog, bankUrl }: Setting, tools = ["get_account", "transfer"]): string {
  const path = join(dirname(catalog), "with-server.json");
  const servers = [{ id: "bank", command: [process.execPath, BANK_SERVER, bankUrl, ...tools] }];
  writeFileSync(path, JSON.stringify({ ...CATALOG, servers }));
  return path;
}

/** `rumo serve` as a real process, with a key for ana's agent. */
export async function startService(catalog: string): Promise<{ url: string; key: string; close(): Promise<void> }> {
  const common = ["--file", catalog, "--json"];
  const made = await promisify(execFile)(process.execPath, [
    CLI,
    "keys",
    "create",
    "--user",
    "ana",
    "--agent",
    ...common,
  ]);
  const child = spawn(process.execPath, [CLI, "serve", "--port", "0", "--log-level", "silent", ...common], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  const failed = closed.then(([status]) => Promise.reject(new Error(`rumo serve ended with ${status}.`)));
  const [printed] = await Promise.race([once(child.stdout, "data"), failed]);
  const close = async (): Promise<void> => {
    child.kill("SIGTERM");
    await closed;
  };
  return { url: JSON.parse(printed).url, key: JSON.parse(made.stdout).key, close };
}
