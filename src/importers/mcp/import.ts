import type { Tool } from "@modelcontextprotocol/client";
import { Connection } from "../../handlers/mcp/connection.js";
import { distinct, listTools } from "../../handlers/mcp/tools.js";
import { RumoError } from "../../model/diagnostic.js";
import { type ImportResult, Warnings } from "../imported.js";
import { idOf, MAX_ID_LENGTH, prefixOf, sourceName, uniqueNames } from "../names.js";
import { withYaml } from "../print.js";
import { capabilityOf, effectNote, factsOf, importedTool, type ToolSetting, wantedFacts } from "./capability.js";
import { type McpImportOptions, NamedServer } from "./server.js";

/** A package runner may have to download the server first. */
const TIMEOUT_MS = 60_000;

/** Lists a server's tools, and calls none. */
export async function importMcp(options: McpImportOptions): Promise<ImportResult> {
  const prefix = prefixOf(options);
  const warnings = new Warnings();
  const server = new NamedServer(options);
  const { title, tools } = await describeServer(server, warnings);
  const domain = sourceName(options.name ?? options.prefix, title, "mcp");

  const wantedIds = new Map(tools.map(({ name }) => [name, prefix + (idOf(name) || "tool")]));
  const idFor = uniqueNames(wantedIds, MAX_ID_LENGTH);
  const imported = tools.map((tool) => importedTool(idFor(tool.name), tool, warnings));
  const setting: ToolSetting = {
    domain,
    server: server.fields(domain, warnings),
    warnings,
    factName: uniqueNames(new Map(imported.flatMap(wantedFacts))),
    conceal: (text) => server.conceal(text),
  };
  const catalog = {
    capabilities: imported.map((tool) => capabilityOf(tool, setting)),
    facts: imported.flatMap((tool) => factsOf(tool, setting)),
  };

  const reads = catalog.capabilities.filter(({ effect }) => effect === "read").map(({ id }) => id);
  if (reads.length > 0) {
    const message = `These are reads only because the server's annotations suggest it: ${reads.join(", ")}.`;
    warnings.add("EFFECT_SUGGESTED", message, "Review them: a read asks for no confirmation, and may be repeated.");
  }
  if (tools.length === 0) warnings.add("NOTHING_IMPORTED", "The server lists no tool that can be used.");
  const heading = [
    `${title ?? domain}, imported by \`rumo import mcp\`.`,
    "Each effect is a suggestion from the server's own annotations. Review it.",
  ];
  const notes = new Map(imported.map(({ id, tool }) => [id, effectNote(tool)]));
  return withYaml({ catalog, environment: server.environment, warnings: warnings.list() }, { heading, notes });
}

export async function describeServer(
  server: NamedServer,
  warnings: Warnings,
): Promise<{ title?: string; tools: Tool[] }> {
  const connection = new Connection(server.address, TIMEOUT_MS);
  try {
    const client = await connection.ready;
    const { tools, unusable } = distinct(await listTools(client, { timeout: TIMEOUT_MS }));
    for (const [name, problem] of unusable) {
      warnings.add("TOOL_NOT_IMPORTED", server.conceal(`The tool ${name} was left out: ${problem}.`));
    }
    const { resources, prompts } = client.getServerCapabilities() ?? {};
    if (resources || prompts) warnings.add("NOT_IMPORTED", "Only tools are imported, not resources or prompts.");
    const title = client.getServerVersion()?.name;
    // By name, since a server may list them in any order.
    return { title: title && server.conceal(title), tools: tools.sort((a, b) => (a.name < b.name ? -1 : 1)) };
  } catch (error) {
    const cause = server.scrub(connection.describe(error));
    throw new RumoError("invalid", "MCP_SERVER_FAILED", `The MCP server's tools could not be read. ${cause}`);
  } finally {
    await connection.close();
  }
}
