import { Argument, Option } from "commander";
import { type ImportResult, importMcp, importOpenApi } from "../../importers/on-demand.js";
import type { Cli } from "../cli.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import type { CommonFlags } from "../flags/common.js";
import { SERVER_COMMAND, SERVER_OPTIONS, type ServerFlags, serverOf } from "../flags/mcp-server.js";
import { nonEmpty, repeated, usageError } from "../flags/values.js";
import { count } from "../terminal/figures.js";
import { diagnosticView } from "../views/diagnostics.js";

interface ImportFlags extends CommonFlags, ServerFlags {
  name?: string;
  prefix?: string;
  auth?: string;
  only?: readonly string[];
  tag?: readonly string[];
}

const NAMING = [
  new Option("--name <name>", "names its environment variables and domain (default: its title)").argParser(nonEmpty),
  new Option("--prefix <prefix>", "put before every id and fact, to keep two imports apart").argParser(nonEmpty),
];

function print({ output }: Cli, { catalog, yaml, environment, warnings }: ImportResult): number {
  if (output.json) output.document(catalog);
  // It is a file's content, so it is not escaped for a terminal as a view would be.
  else process.stdout.write(yaml);
  output.note([
    ...warnings.flatMap(diagnosticView),
    `Imported ${count(catalog.capabilities.length, "capability", "capabilities")}.`,
    ...environment.map(({ name, description }) => `  ${name}: ${description}`),
  ]);
  return EXIT.done;
}

export const importOpenApiCommand: CommandDefinition<ImportFlags> = {
  name: "import openapi",
  summary: "print a catalog of an OpenAPI document's operations",
  arguments: [new Argument("<file>", "Swagger 2.0 or OpenAPI 3.0 to 3.2, in JSON or YAML")],
  options: [
    ...NAMING,
    new Option("--auth <scheme>", "the security scheme to prefer").argParser(nonEmpty),
    new Option("--only <glob>", "import only the operations whose id matches; repeatable").argParser(repeated),
    new Option("--tag <tag>", "import only the operations with this tag; repeatable").argParser(repeated),
  ],
  async run(cli, { name, prefix, auth, only, tag }, file: string) {
    if (/^https?:\/\//i.test(file)) throw usageError("A document is never fetched.", "Download it, and name the file.");
    return print(cli, await importOpenApi(file, { name, prefix, auth, only, tags: tag }));
  },
};

export const importMcpCommand: CommandDefinition<ImportFlags> = {
  name: "import mcp",
  summary: "print a catalog of an MCP server's tools",
  arguments: [SERVER_COMMAND],
  options: [...NAMING, ...SERVER_OPTIONS],
  async run(cli, flags, words: string[]) {
    return print(cli, await importMcp({ name: flags.name, prefix: flags.prefix, ...serverOf(flags, words) }));
  },
};
