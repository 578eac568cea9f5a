import { Argument, Option } from "commander";
import type { McpImportOptions } from "../../importers/on-demand.js";
import { nonEmpty, repeated, usageError } from "./values.js";

export interface ServerFlags {
  url?: string;
  env?: readonly string[];
  header?: readonly string[];
}

export const SERVER_COMMAND = new Argument(
  "[command...]",
  "after --, the program that starts the server, and its arguments",
);

export const SERVER_OPTIONS: readonly Option[] = [
  new Option("--env <name>", "an environment variable that the command is given; repeatable").argParser(repeated),
  new Option("--url <url>", "a server on streamable HTTP, in place of a command").argParser(nonEmpty),
  new Option("--header <header>", "with --url: 'Name: value', which may read ${env.NAME}; repeatable").argParser(
    repeated,
  ),
];

export function serverOf({ url, env, header = [] }: ServerFlags, words: readonly string[]): McpImportOptions {
  const command = words.length === 0 ? undefined : words;
  return { command, passEnv: env, url, headers: Object.fromEntries(header.map(headerOf)) };
}

function headerOf(text: string): [string, string] {
  const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):\s*(.+)$/.exec(text) ?? [];
  if (name !== undefined && value !== undefined) return [name, value];
  throw usageError("A header is a name, a colon and a value.", "For example: 'Authorization: Bearer ${env.TOKEN}'");
}
