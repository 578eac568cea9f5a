import { basename } from "node:path";
import type { ResolvedServer } from "../calls/servers/resolved-server.js";
import type { Env } from "../handlers/environment.js";
import { isSecretArgument } from "../handlers/mcp/secrets.js";
import { percentDecoded } from "../handlers/scrub.js";
import { keyIdIn } from "../store/api-keys.js";

/** Programs that only run the server, and their own words. */
const RUNNER =
  /^(node|npx|npm|pnpm|pnpx|yarn|bunx?|deno|uvx?|pipx|python[\d.]*|docker|podman|cmd|run|exec|dlx|\/c)(\.exe|\.cmd)?$/i;
/** Names that say nothing of which server it is. */
const PLAIN_NAME = /^(index|main|cli|dist|build|src|bin|lib|\.*)$/;

/** The server that a command line names. It gets the environment that the client's configuration gave the gateway. */
export function commandServer(command: readonly string[], env: Env, db: string): ResolvedServer {
  return { id: serverNameOf(command), address: { command, cwd: process.cwd(), env: withoutRumosOwn(env, db) } };
}

/** A name by which a person knows it, such as `server-filesystem`. */
export function serverNameOf(command: readonly string[]): string {
  const isProgram = (word: string, index: number): boolean =>
    !/^-|[=\s]/.test(word) && !RUNNER.test(word) && !RUNNER.test(basename(word)) && !isSecretArgument(command, index);
  const parts = (command.find(isProgram) ?? "").split(/[/\\]/).map((part) => part.replace(/(.)[@.:].*$/, "$1"));
  return parts.findLast((part) => !PLAIN_NAME.test(part) && /^[\w-]+$/.test(part)) ?? "server";
}

/** With the store's address or one of Rumo's keys, a server's tool could approve its own calls. */
function withoutRumosOwn(env: Env, db: string): Record<string, string> {
  const url = db.includes("://") && URL.canParse(db) ? new URL(db) : undefined;
  const passwords = [percentDecoded(url?.password ?? ""), url?.searchParams.get("password")].filter(Boolean);
  const isOwn = (name: string, value: string): boolean =>
    /^RUMO_/i.test(name) ||
    (url !== undefined && /^PG[A-Z]+$/.test(name)) ||
    value.includes(db) ||
    passwords.includes(value) ||
    keyIdIn(value.trim()) !== undefined;
  const kept = Object.entries(env).flatMap(([name, value]) =>
    value === undefined || isOwn(name, value) ? [] : [[name, value]],
  );
  return Object.fromEntries(kept);
}
