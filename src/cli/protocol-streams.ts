import { resolve } from "node:path";
import { Writable } from "node:stream";
import type { Streams } from "../mcp/stdio.js";
import type { Cli } from "./cli.js";
import { usageError } from "./flags/values.js";
import { type CommandLine, commandLineFor } from "./terminal/shell.js";

/** Gives standard input and output to an agent's protocol. Whatever else prints then goes to standard error. */
export function protocolStreams(cli: Cli, command: string): Streams {
  const ownFlags = command === "gateway" ? "A server's command and its own flags go after `--`." : undefined;
  if (cli.flags.yes) throw usageError(`An agent can never approve, so \`rumo ${command}\` takes no --yes.`, ownFlags);
  if (cli.output.json) throw usageError(`\`rumo ${command}\` prints the protocol alone, so it takes no --json.`);
  const write = process.stdout.write.bind(process.stdout);
  const output = new Writable({ write: (chunk, _encoding, done) => void write(chunk, done) });
  cli.output.reserve();
  return { input: process.stdin, output, onError: (error) => cli.output.note([error.message]) };
}

export function absoluteStore(db: string | undefined): string | undefined {
  return db === undefined || /:\/\/|^:memory:$/.test(db) ? db : resolve(db);
}

/** For the person who approves, who is in another folder than the client that started this. */
export function commandLineFromAnywhere({ flags }: Cli, file: string | undefined): CommandLine {
  return commandLineFor({ file: file && resolve(file), db: absoluteStore(flags.db), tenant: flags.tenant });
}
