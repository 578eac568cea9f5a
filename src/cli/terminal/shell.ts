import { DEFAULT_TENANT } from "../../model/principal.js";
import { harmless } from "./text.js";

/** Writes a command that can be pasted into a POSIX shell, and that acts on the same catalog, database and tenant. */
export type CommandLine = (...words: string[]) => string;

export function shellWord(word: string): string {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word)) return word;
  return `'${harmless(word).replaceAll("'", `'\\''`)}'`;
}

function withoutPassword(location: string): string {
  if (!location.includes("://") || !URL.canParse(location)) return location;
  const url = new URL(location);
  url.password = "";
  url.searchParams.delete("password");
  return url.href;
}

export function commandLineFor(scope: { file?: string; db?: string; tenant?: string }): CommandLine {
  const program = process.env.npm_command === "exec" ? ["npx", "rumo"] : ["rumo"];
  const scoping: string[] = [];
  if (scope.file !== undefined) scoping.push("-f", scope.file);
  if (scope.db !== undefined) scoping.push("--db", withoutPassword(scope.db));
  if (scope.tenant !== undefined && scope.tenant !== DEFAULT_TENANT) scoping.push("--tenant", scope.tenant);
  return (...words) => [...program, ...words, ...scoping].map(shellWord).join(" ");
}
