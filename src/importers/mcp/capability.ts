import type { Tool } from "@modelcontextprotocol/client";
import type { CapabilityDefinition } from "../../catalog/definition.js";
import { claimsOf, effectAndRiskOf } from "../../handlers/mcp/annotations.js";
import { toolDigest } from "../../handlers/mcp/tools.js";
import { compact, type FactDefinition, type Warnings } from "../imported.js";
import { typeable } from "../names.js";
import { documentedAs } from "../outline.js";
import { valueAt } from "../pointer.js";
import { type Follow, flattened, portableSchema } from "../schema.js";
import { descriptionOf, factTemplate } from "../text.js";
import type { ServerFields } from "./server.js";

export interface ImportedTool {
  id: string;
  tool: Tool;
  arguments: { name: string; required: boolean; schema: unknown }[];
}

export interface ToolSetting {
  domain: string;
  server: ServerFields;
  warnings: Warnings;
  factName(key: string): string;
  conceal(text: string): string;
}

export function importedTool(id: string, tool: Tool, warnings: Warnings): ImportedTool {
  const schema = flattened(tool.inputSchema, followWithin(tool.inputSchema));
  if (schema.oneOf || schema.anyOf || (schema.additionalProperties && schema.properties.size === 0)) {
    const message = `${id}: only the arguments that its schema lists at the top level became facts.`;
    warnings.add("NOT_IMPORTED", message, "Patch `requires` and `run` to send others.");
  }
  const names = [...new Set([...schema.properties.keys(), ...schema.required])];
  const all = names.map((name) => ({ name, required: schema.required.has(name), schema: schema.properties.get(name) }));
  return { id, tool, arguments: all };
}

function keyOf(tool: Tool, argument?: string): string {
  return JSON.stringify([tool.name, argument]);
}

/** Each fact's key, and the name that it would like. */
export function wantedFacts({ id, tool, arguments: all }: ImportedTool): [string, string][] {
  const named = all.map(({ name }): [string, string] => [
    keyOf(tool, name),
    `${id}.${name === "result" ? "arguments.result" : typeable(name)}`,
  ]);
  return [...named, [keyOf(tool), `${id}.result`]];
}

export function capabilityOf({ id, tool, arguments: all }: ImportedTool, setting: ToolSetting): CapabilityDefinition {
  const factOf = (name?: string): string => setting.factName(keyOf(tool, name));
  const templates = Object.fromEntries(all.map(({ name }) => [name, factTemplate(factOf(name))]));
  return compact({
    id,
    description: descriptionOf(setting.conceal(tool.description ?? tool.title ?? "")),
    domain: setting.domain,
    ...effectAndRiskOf(tool),
    untrusted: true,
    requires: all.filter(({ required }) => required).map(({ name }) => factOf(name)),
    optional: all.filter(({ required }) => !required).map(({ name }) => factOf(name)),
    provides: [factOf()],
    run: { mcp: { ...setting.server, tool: tool.name, arguments: templates, digest: toolDigest(tool) } },
  });
}

/** Why a tool has its effect. `idempotentHint` is never taken up: it would let a write be sent twice. */
export function effectNote(tool: Tool): string {
  if (!claimsOf(tool).harmless) {
    const says = tool.annotations?.destructiveHint ? "calls it destructive" : "does not say that it destroys nothing";
    return `Review: the server ${says}. If it cannot be undone, patch \`effect: irreversible\`.`;
  }
  if (tool.annotations?.readOnlyHint) return "Review: `read` is only a suggestion, from the server's readOnlyHint.";
  return "A write, since the server does not call it read-only.";
}

export function factsOf({ tool, arguments: all }: ImportedTool, setting: ToolSetting): FactDefinition[] {
  const { factName, conceal, warnings } = setting;
  const follow = followWithin(tool.inputSchema);
  const withoutSecrets = (id: string, schema: Record<string, unknown>): Record<string, unknown> => {
    const text = JSON.stringify(schema);
    if (conceal(text) === text) return schema;
    warnings.add("SCHEMA_LOOSENED", `${id}: its schema quotes a secret, so it was left out.`);
    return {};
  };
  const inputs = all.map(({ name, schema: node }) => {
    const id = factName(keyOf(tool, name));
    const { schema, unchecked } = portableSchema(node, follow);
    if (unchecked.length > 0) warnings.add("SCHEMA_LOOSENED", `${id}: only the server checks ${unchecked.join(", ")}.`);
    const description = descriptionOf(conceal(String(flattened(node, follow).description ?? "")));
    return compact({ id, literal: true, schema: { ...withoutSecrets(id, schema), ...compact({ description }) } });
  });
  const id = factName(keyOf(tool));
  const schema = withoutSecrets(id, documentedAs(tool.outputSchema, followWithin(tool.outputSchema)));
  return [...inputs, compact({ id, schema })];
}

/** A tool's schema can refer only to itself. Nothing is fetched. */
function followWithin(root: unknown): Follow {
  return ({ $ref }) => (/^#(\/|$)/.test(String($ref)) ? valueAt(root, String($ref).slice(1)) : undefined);
}
