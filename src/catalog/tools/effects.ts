import { type Effect, isWrite } from "../../model/capability.js";
import { groupBy } from "../../model/multimap.js";
import { higherRisk } from "../../model/risk.js";
import type { ToolRules } from "../../model/tool.js";
import { draftAll } from "../build/aliases.js";
import type { Declarations, Entry } from "../build/declarations.js";
import { finishDrafts } from "../build/finish.js";
import { attachGuards, factsReadBy } from "../build/guards.js";
import { allOf, snippetsOf } from "../build/reads.js";
import { at } from "../place.js";
import { Problems } from "../problems.js";
import type { CapabilityFields } from "../schema/capability.js";
import { factsOf } from "../snippet.js";
import { rulesFor } from "../tool-rules.js";

export function rulesOfTool({ tools }: Declarations, name: string): ToolRules | undefined {
  return rulesFor(
    Array.from(tools.values(), ({ value }) => value),
    name,
  );
}

/**
 * Gives each capability that calls a tool the effect, risk and pools of that tool. A catalog is loaded with no server
 * at hand, so where it states no effect, the call is a read if a rule rests on it, and otherwise a write. The handler
 * does not call a tool that turns out to do more harm than this.
 */
export function withEffectsOfTools(declarations: Declarations, problems: Problems): Declarations {
  const callers = [...declarations.capabilities].flatMap(([id, entry]) => {
    const { run } = entry.value;
    return run?.kind === "tool" ? [{ id, entry, rules: rulesOfTool(declarations, run.name) ?? {} }] : [];
  });
  if (callers.length === 0) return declarations;
  const stated = new Map(callers.map(({ id, entry, rules }) => [id, statedEffect(entry, rules, problems)]));
  const withReads = (isRead: (id: string) => boolean): Declarations => {
    const capabilities = new Map(declarations.capabilities);
    for (const { id, entry, rules } of callers) {
      const effect = stated.get(id) ?? (isRead(id) ? "read" : "write");
      capabilities.set(id, { ...entry, value: asCallOf(rules, entry.value, effect) });
    }
    return { ...declarations, capabilities };
  };
  const supposed = withReads(() => true);
  if (![...stated.values()].includes(undefined)) return supposed;
  const relied = readsThatRulesRestOn(supposed);
  return withReads((id) => relied.has(id));
}

function statedEffect(
  { value, place }: Entry<CapabilityFields>,
  rules: ToolRules,
  problems: Problems,
): Effect | undefined {
  const [own, ofTool] = [value.effect, rules.effect];
  if (own === "read" && ofTool !== undefined && ofTool !== "read") {
    const message = `it is a read, but \`tools\` gives the tool that it calls the effect ${ofTool}.`;
    problems.error("WRONG_EFFECT", at(place, "effect"), message, "Remove `effect`, or change it under `tools`.");
  }
  const showsWrite = Boolean(value.verify || value.compensation || value.fallbackFor?.length);
  return ofTool === "irreversible" ? ofTool : (own ?? ofTool ?? (showsWrite ? "write" : undefined));
}

function asCallOf(rules: ToolRules, own: CapabilityFields, effect: Effect): CapabilityFields {
  // MCP takes a write for destructive unless its server says otherwise.
  const usualRisk = isWrite({ effect }) ? "HIGH" : "LOW";
  const waived = rules.verify === false && isWrite({ effect }) ? false : undefined;
  return {
    ...own,
    effect,
    risk: higherRisk(own.risk ?? "LOW", rules.risk ?? usualRisk),
    untrusted: own.untrusted ?? rules.untrusted ?? true,
    verify: own.verify ?? waived,
    timeoutMs: own.timeoutMs ?? rules.timeoutMs,
    uses: rules.uses === undefined ? own.uses : Object.assign(Object.create(null), own.uses, rules.uses),
  };
}

/** The reads behind the guards, the checks and the tools' settings, and those with a key that only a read may have. */
function readsThatRulesRestOn(declarations: Declarations): Set<string> {
  const drafts = draftAll(declarations, new Problems());
  attachGuards(drafts, declarations, new Problems());
  finishDrafts(drafts, []);
  const all = Array.from(drafts.values(), ({ capability }) => capability);
  const tools = Array.from(declarations.tools.values(), ({ value }) => value.rules);
  const undoing = new Set([...all, ...tools].map(({ compensation }) => compensation));
  const checking = new Set([...all, ...tools].map(({ verify }) => verify));
  const reads = all.filter((each) => !isWrite(each) && !undoing.has(each.id));
  const providers = groupBy(reads, ({ provides }) => provides);

  const ruledBy = [
    ...[...declarations.constraints.values()].flatMap(({ value }) => factsReadBy(value)),
    ...[...tools, ...all.filter(isWrite)]
      .flatMap(({ summary, resource, context }) => allOf(snippetsOf({ summary, resource, context })))
      .flatMap(({ source, form }) => factsOf(source, form)),
  ];
  const relied = new Set([
    ...reads.filter((read) => checking.has(read.id) || (read.for ?? read.poll ?? read.readOnce) !== undefined),
    ...ruledBy.flatMap((fact) => providers.get(fact) ?? []),
  ]);
  for (const { needs } of relied)
    for (const fact of needs) for (const read of providers.get(fact) ?? []) relied.add(read);
  return new Set(Array.from(relied, ({ origin }) => origin));
}
