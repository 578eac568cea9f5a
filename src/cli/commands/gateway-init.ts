import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { CATALOG_NAMES } from "../../model/catalog.js";
import { messageOf, RumoError } from "../../model/diagnostic.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import type { CommonFlags } from "../flags/common.js";
import { SERVER_COMMAND, SERVER_OPTIONS, type ServerFlags, serverOf } from "../flags/mcp-server.js";
import { usageError } from "../flags/values.js";
import { exists, refuseToOverwrite } from "../new-files.js";
import { absoluteStore } from "../protocol-streams.js";
import { gatewayCases, schemaLine } from "../starter.js";
import { green } from "../terminal/text.js";
import { diagnosticView } from "../views/diagnostics.js";
import { gatewayCreatedView } from "../views/gateway.js";

const MAIN = fileURLToPath(new URL("../main.js", import.meta.url));

export const gatewayInit: CommandDefinition<CommonFlags & ServerFlags> = {
  name: "gateway init",
  summary: "write a catalog of an MCP server's tools, and print a client's configuration",
  arguments: [SERVER_COMMAND],
  options: SERVER_OPTIONS,
  async run(cli, flags, words: string[]) {
    const file = resolve(flags.file ?? "rumo.yaml");
    if (!/\.ya?ml$/i.test(file)) throw usageError("The catalog is YAML, so its name must end in .yaml or .yml.");
    refuseToOverwrite(flags.file === undefined ? CATALOG_NAMES : [file], "Name another file with -f FILE.");
    const { gatewayCatalog } = await import("../../importers/mcp/gateway-catalog.js");
    const { serverNameOf } = await import("../../gateway/command-server.js");
    const name = serverNameOf(words);
    // The server will start in the catalog's folder.
    const command = dirname(file) === process.cwd() ? words : words.map(fromAnywhere);
    const { yaml, tools, environment, warnings } = await gatewayCatalog(name, serverOf(flags, command));
    write(file, schemaLine(dirname(file)) + yaml);
    const created = [file, ...(await writeCases(file))];

    // A desktop client has its own working folder, and often not the shell's PATH.
    const identity = Object.entries({ db: absoluteStore(flags.db), tenant: flags.tenant, user: flags.user });
    const given = [...identity, ...(flags.role ?? []).map((role) => ["role", role])];
    const args = [
      MAIN,
      "gateway",
      "-f",
      file,
      ...given.flatMap(([flag, value]) => (value ? [`--${flag}`, value] : [])),
    ];
    const env = environment.length === 0 ? undefined : Object.fromEntries(environment.map((each) => [each.name, ""]));
    const mcpServers = { [name]: { command: process.execPath, args, env } };
    cli.output.note(warnings.flatMap(diagnosticView));
    cli.output.result({ created, tools, mcpServers }, () => [
      ...created.slice(1).map((path) => [green("✓ "), `Created ${path}, for \`rumo test\`.`]),
      ...gatewayCreatedView(file, tools, mcpServers, environment),
    ]);
    return EXIT.done;
  },
};

/** Beside a catalog of another name, they would be taken for the cases of the folder's own. */
async function writeCases(catalogFile: string): Promise<string[]> {
  const file = join(dirname(catalogFile), "rumo.test.yaml");
  if (!CATALOG_NAMES.includes(basename(catalogFile)) || exists(file)) return [];
  const { checkCatalog } = await import("../../catalog/load.js");
  const tool = (await checkCatalog(catalogFile)).catalog?.tools.find(({ rules }) => rules.effect === "write");
  if (tool === undefined) return [];
  write(file, gatewayCases(dirname(file), tool.id));
  return [file];
}

function fromAnywhere(word: string): string {
  return !isAbsolute(word) && /[./\\]/.test(word) && existsSync(word) ? resolve(word) : word;
}

function write(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
    const ignored = join(dirname(file), ".gitignore");
    if (!existsSync(ignored)) writeFileSync(ignored, ".rumo/\n", { flag: "wx" });
  } catch (error) {
    throw new RumoError("invalid", "CANNOT_WRITE", `${file} cannot be written: ${messageOf(error)}`);
  }
}
