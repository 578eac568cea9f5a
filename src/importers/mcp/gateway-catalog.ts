import type { Tool } from "@modelcontextprotocol/client";
import { isGlob } from "../../catalog/glob.js";
import { claimsOf } from "../../handlers/mcp/annotations.js";
import { type ImportResult, Warnings } from "../imported.js";
import { oneLine } from "../text.js";
import { describeServer } from "./import.js";
import { type McpImportOptions, NamedServer } from "./server.js";

const LONGEST_COMMENT = 110;

const POLICIES = `# Reads are allowed, and you confirm each write. To let one go unasked, add for it:
#   permit (principal, action == Action::"NAME", resource);
# and leave it out of the rule that confirms, with: unless { action == Action::"NAME" }
policies:
  - text: |
      permit (principal, action, resource) when { context.effect == "read" };
      @confirm
      permit (principal, action, resource) when { context.effect != "read" };`;

export interface GatewayCatalog extends Pick<ImportResult, "yaml" | "environment" | "warnings"> {
  tools: string[];
}

/** A commented catalog for the gateway, of one server's tools. It lists them, and calls none. */
export async function gatewayCatalog(id: string, options: McpImportOptions): Promise<GatewayCatalog> {
  const warnings = new Warnings();
  const server = new NamedServer(options);
  const described = await describeServer(server, warnings);
  const fields = Object.entries(server.fields(id, warnings));
  // Such a name would set other tools too. It keeps its defaults.
  const tools = described.tools.filter(({ name }) => !isGlob(name) && server.conceal(name) === name);
  const comment = (text: string): string => shortened(oneLine(server.conceal(text)));
  const write = tools.find((tool) => !claimsOf(tool).readOnly);
  const sections = [
    ["# The rules of `rumo gateway`. An edit takes effect with no restart."],
    ["servers:", `  - id: ${quoted(id)}`, ...fields.map(([key, value]) => `    ${key}: ${quoted(value)}`)],
    [
      "# Each effect is what the server says of its own tool. Review it: a read is never confirmed.",
      "# Add `hidden: true` to keep a tool from the agent, or say `effect: irreversible`.",
      tools.length === 0 ? "tools: {}" : "tools:",
      ...tools.flatMap((tool) => entryOf(tool, comment)),
    ],
    write === undefined ? [] : exampleGuard(write),
    [POLICIES],
  ];
  const yaml = `${sections.flatMap((lines) => (lines.length === 0 ? [] : lines.join("\n"))).join("\n\n")}\n`;
  // The gateway passes on what an import leaves out.
  const relevant = warnings.list().filter(({ code }) => code === "TOOL_NOT_IMPORTED");
  return { yaml, tools: described.tools.map(({ name }) => name), environment: server.environment, warnings: relevant };
}

/** A read is left to its annotations, which the gateway lets grow more harmful but never less. */
function entryOf(tool: Tool, comment: (text: string) => string): string[] {
  const { readOnly, harmless } = claimsOf(tool);
  const about = comment(tool.description ?? tool.title ?? "");
  const takes = comment(Object.keys(tool.inputSchema.properties ?? {}).join(", "));
  const settings = readOnly ? "{} # read" : `{ effect: write${harmless ? "" : ", risk: HIGH"} }`;
  return [
    ...(about ? [`  # ${about}`] : []),
    ...(takes ? [`  # Takes: ${takes}`] : []),
    `  ${quoted(tool.name)}: ${settings}`,
  ];
}

function exampleGuard({ name, inputSchema: { properties = {} } }: Tool): string[] {
  const argument = Object.keys(properties).find((key) => /^[A-Za-z_]\w*$/.test(key));
  const expression = argument === undefined ? "false" : `facts.input.${argument} != "off limits"`;
  return [
    "# A guard stops a call unless its expression is true, and the agent is told its message. For example:",
    "# constraints:",
    "#   - id: my-first-guard",
    `#     before: ${quoted(name)}`,
    `#     expression: '${expression}'`,
    "#     message: That is off limits.",
  ];
}

/** JSON is YAML, once the characters that YAML takes for line breaks, or that a reader cannot see, are escaped. */
function quoted(value: unknown): string {
  const escaped = (text: string): string =>
    text
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join("");
  if (Array.isArray(value)) return `[${value.map(quoted).join(", ")}]`;
  return JSON.stringify(value).replace(/[\p{Cc}\p{Cf}\u2028\u2029\ufffe\uffff]/gu, escaped);
}

function shortened(line: string): string {
  const characters = [...line];
  return characters.length <= LONGEST_COMMENT ? line : `${characters.slice(0, LONGEST_COMMENT - 1).join("")}…`;
}
