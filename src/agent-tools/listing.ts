import { z } from "zod";
import { agentTool } from "../calls/agent-tool.js";
import type { CompiledCatalog } from "../engines/compiled-catalog.js";
import type { Capability } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import { isRecord, newFacts } from "../model/facts.js";
import type { Principal } from "../model/principal.js";
import { isNamedBy } from "../planner/allow/glob.js";
import { judgeStep, viewStep } from "../policy/step.js";

const PAGE_SIZE = 50;

const listing = z.strictObject({
  query: z.string().max(200).optional().describe("Words that must all occur in its id, description or facts."),
  offset: z.int().min(0).optional().describe("The `nextOffset` of the page before."),
});

export const listGoals = agentTool({
  name: "list_goals",
  description: "Lists the goals that Rumo can plan and run, with their inputs. Prefer a goal to a plan of your own.",
  input: listing,
  readOnly: true,
  async call({ query, offset }, { context }) {
    const { catalog } = context.catalogs.inForce;
    const found = [...catalog.goals.values()].filter((goal) =>
      matches(query, [goal.id, goal.description, ...goal.triggers, ...goal.achieve.map(({ fact }) => fact)]),
    );
    const { page, ...place } = pageOf(found, offset);
    const goals = page.map(({ id, description, inputs, optional, achieve }) => ({
      id,
      description,
      inputs,
      optional,
      achieve: achieve.map(({ fact }) => fact),
      schemas: schemasOf(catalog, [...inputs, ...optional]),
    }));
    return { goals, ...place };
  },
});

export const listCapabilities = agentTool({
  name: "list_capabilities",
  description:
    "Lists the steps that a plan of your own may use: the facts that each requires and provides, and whether it writes.",
  input: listing,
  readOnly: true,
  async call({ query, offset }, { context, principal }) {
    const compiled = context.catalogs.inForce;
    const found = [...compiled.catalog.capabilities.values()]
      .filter(({ id, description, needs, provides }) => matches(query, [id, description, ...needs, ...provides]))
      .filter((capability) => mayBeAllowed(compiled, principal, capability));
    const { page, ...place } = pageOf(found, offset);
    return { capabilities: page.map((capability) => describe(compiled.catalog, capability)), ...place };
  },
});

function describe(catalog: Catalog, capability: Capability): object {
  const { id, description, effect, risk, needs, optional, provides, callFacts, latencyMs, cost } = capability;
  const guardFacts = needs.filter((name) => !callFacts.includes(name));
  return {
    id,
    description,
    effect,
    risk,
    requires: needs.filter((name) => callFacts.includes(name)),
    optional,
    provides,
    neededFromEarlierSteps: guardFacts.length > 0 ? guardFacts : undefined,
    schemas: schemasOf(catalog, [...needs, ...optional], capability),
    latencyMs,
    cost,
  };
}

/** What is denied whatever its input would be is left out. */
export function mayBeAllowed(
  { catalog, policy }: CompiledCatalog,
  principal: Principal,
  capability: Capability,
): boolean {
  if (isNamedBy(catalog.tenants.get(principal.tenant)?.exclude ?? [], capability)) return false;
  const pending = new Set([...capability.needs, ...capability.optional]);
  const view = viewStep({ capability, facts: newFacts(), pending, principal, now: Date.now() });
  const agents = capability.agents.length === 0 ? [undefined] : capability.agents.map((id) => catalog.agents.get(id));
  return agents.some(
    (agent) =>
      judgeStep(view, policy, { agent, records: 1, reusedEvidence: false, untrusted: undefined }).outcome !== "deny",
  );
}

export function schemasOf(catalog: Catalog, names: readonly string[], capability?: Capability): object | undefined {
  const schema = capability?.with === undefined ? capability?.inputSchema : undefined;
  const properties = newFacts(isRecord(schema) && isRecord(schema.properties) ? schema.properties : {});
  const entries = names
    .map((name) => [name, catalog.facts.get(name)?.schema ?? properties[name]])
    .filter(([, found]) => found !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function matches(query: string | undefined, texts: readonly (string | undefined)[]): boolean {
  if (query === undefined) return true;
  const text = texts.join(" ").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function pageOf<Item>(items: readonly Item[], offset = 0): { page: Item[]; total: number; nextOffset?: number } {
  const end = offset + PAGE_SIZE;
  return { page: items.slice(offset, end), total: items.length, ...(end < items.length && { nextOffset: end }) };
}
