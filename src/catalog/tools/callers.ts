import { type Capability, isWrite } from "../../model/capability.js";
import type { Constraint } from "../../model/constraint.js";
import { groupBy } from "../../model/multimap.js";
import type { Service } from "../../model/service.js";
import type { ToolHandler } from "../../model/tool.js";
import { TOOL_FACTS, TOOL_INPUT_FACT, TOOL_NAME_FACT } from "../../model/tool-call.js";
import { aliasOf } from "../build/aliases.js";
import type { Declarations } from "../build/declarations.js";
import type { Bindings, Draft } from "../build/draft.js";
import { finishDrafts } from "../build/finish.js";
import { byPriority } from "../build/guards.js";
import { factExpression, parenthesised, rebind, rebindTemplate } from "../build/rebind.js";
import { rebindTotal } from "../build/totals.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { expressionOfArguments } from "./arguments.js";
import { rulesOfTool } from "./effects.js";
import { draftOfTool, fieldsOfTool } from "./tool-draft.js";

class Unfit extends Error {}

/**
 * Puts each capability that calls a tool under that tool's rules, with its arguments in the place of `facts.input`.
 * What those rules look up is about these arguments too, so the caller gets its own aliases of those reads, and of their
 * facts: `<caller>/<read>`. The catalog must be free of errors.
 */
export function bindCallersToTools(
  drafts: Map<string, Draft>,
  declarations: Declarations,
  services: readonly Service[],
  problems: Problems,
): void {
  const callers = [...drafts.values()].filter(({ capability }) => capability.run?.kind === "tool");
  if (callers.length === 0) return;
  // Copies, so that an alias is made of a read as it was before it was bound.
  const reads = [...drafts.values()].flatMap((draft) => (isWrite(draft.capability) ? [] : { ...draft }));
  const providers = groupBy(reads, ({ capability }) => capability.provides);
  const undoing = new Set(Array.from(drafts.values(), ({ capability }) => capability.compensation));
  const hasSecrets = [...declarations.facts.values()].some(({ value }) => value.sensitive);
  const changed = new Map<string, Draft>();

  function bind(caller: Draft, within: readonly string[]): void {
    const { id, run } = caller.capability;
    changed.set(id, caller);
    if (run?.kind !== "tool") return;
    const tool = toolAsCalledBy(caller, run, declarations);
    const { facts, readers } = lookUpsOf(tool, providers);
    const obstacle =
      facts.length === 0 ? undefined : obstacleToLookUps(caller.capability, within.includes(run.name), undoing);
    if (obstacle !== undefined) throw new Unfit(`the rules of the tool "${run.name}" need "${facts[0]}", ${obstacle}.`);

    const input = expressionOfArguments(run, caller.capability, caller.optional);
    const bindingsFor = (expression: string): Bindings => ({
      __proto__: null as never,
      ...Object.fromEntries(facts.map((fact) => [fact, factExpression(`${id}/${fact}`)])),
      [TOOL_INPUT_FACT]: expression,
      [TOOL_NAME_FACT]: JSON.stringify(run.name),
    });
    const outer = bindingsFor(rebound(input, caller.bindings ?? Object.create(null)));
    const aliases = readers.map((reader) => aliasFor(caller, reader, outer, problems));
    caller.capability = underRulesOf(tool, caller.capability, bindingsFor(input));
    // An approver must see what is called. A summary masks nothing, so it has the arguments only where none is sensitive.
    const calls = `Call the tool ${run.name.replaceAll("${", "\\${")}`;
    if (isWrite(caller.capability)) caller.capability.summary ??= hasSecrets ? calls : `${calls} with \${${input}}`;
    for (const alias of aliases) bind(alias, [...within, run.name]);
  }

  for (const caller of callers) {
    try {
      bind(caller, []);
    } catch (error) {
      if (!(error instanceof Unfit)) throw error;
      const hint = "Let those rules read `facts.input` alone, or put them on the capability.";
      problems.error("TOOL_RULES_DO_NOT_FIT", at(caller.place, "run"), error.message, hint);
    }
  }
  finishDrafts(changed, services);
  for (const [id, draft] of changed) {
    const taken = drafts.get(id);
    if (taken === undefined) drafts.set(id, draft);
    else if (taken !== draft)
      problems.error("RESERVED_ID", at(taken.place, "id"), "its id is needed for a tool's rules.", "Rename it.");
  }
}

function obstacleToLookUps(
  caller: Capability,
  isWithinItself: boolean,
  undoing: ReadonlySet<unknown>,
): string | undefined {
  if (isWithinItself) return "which is read by calling that tool";
  if (caller.for !== undefined) return "which cannot be read for each element";
  // A tool's own catalog plans the reads of its compensation. A goal's plan does not.
  return undoing.has(caller.id) ? "which no plan reads for a compensation" : undefined;
}

function toolAsCalledBy({ capability, place }: Draft, { name }: ToolHandler, declarations: Declarations): Capability {
  const { effect, risk, verify } = capability;
  const value = fieldsOfTool(name, { effect, risk, ...rulesOfTool(declarations, name), verify });
  return draftOfTool(name, { value, place, broken: false }, declarations).capability;
}

/** The facts that a tool's rules need besides its call, at any remove, and the reads that provide them. */
function lookUpsOf(
  tool: Capability,
  providers: ReadonlyMap<string, readonly Draft[]>,
): { facts: string[]; readers: Draft[] } {
  const facts = new Set([...TOOL_FACTS, ...tool.needs]);
  const readers = new Set<Draft>();
  for (const fact of facts) {
    for (const reader of TOOL_FACTS.includes(fact) ? [] : (providers.get(fact) ?? [])) {
      readers.add(reader);
      for (const need of [...reader.capability.needs, ...reader.capability.optional]) facts.add(need);
    }
  }
  return { facts: [...facts].slice(TOOL_FACTS.length), readers: [...readers] };
}

function aliasFor(caller: Draft, reader: Draft, bindings: Bindings, problems: Problems): Draft {
  const { id, optional } = caller.capability;
  const as = Object.fromEntries(reader.capability.provides.map((fact) => [fact, `${id}/${fact}`]));
  const value = { use: reader.capability.id, with: bindings, as, optional: [...optional] };
  const alias = aliasOf(
    `${id}/${reader.capability.id}`,
    reader,
    { value, place: caller.place, broken: false },
    problems,
  );
  return { ...alias, capability: { ...alias.capability, guards: reader.capability.guards }, owner: caller };
}

function underRulesOf(tool: Capability, caller: Capability, bindings: Bindings): Capability {
  const template = (source: string): string => rebound(source, bindings, rebindTemplate);
  const guardOf = (guard: Constraint): Constraint => {
    const expression = rebound(guard.expression, bindings);
    return {
      ...guard,
      expression:
        caller.for === undefined ? expression : `${parenthesised(caller.for)}.all(item, ${parenthesised(expression)})`,
      message: guard.message && template(guard.message),
    };
  };
  const context = Object.entries(tool.context).map(([key, source]) => [key, rebound(source, bindings)]);
  const called = (tool.totals ?? []).flatMap((total) => {
    if (!total.counts && caller.totals?.some(({ id }) => id === total.id)) return [];
    const bound = rebindTotal(total, bindings);
    if (bound === undefined)
      throw new Unfit(`its arguments cannot stand for \`facts.input\` in the total "${total.id}".`);
    return bound;
  });
  return {
    ...caller,
    ...(called.length > 0 && { totals: [...(caller.totals ?? []), ...called] }),
    summary: caller.summary ?? (caller.for === undefined && tool.summary ? template(tool.summary) : undefined),
    guards: [...caller.guards, ...tool.guards.map(guardOf)].sort(byPriority),
    // Only what policy sees, so that the caller's digest does not turn on the tool's guards.
    judgedAs: {
      ...tool,
      ...{ guards: [], needs: [], callFacts: [], guardFacts: [], summary: undefined },
      ...{ totals: undefined, totalFacts: undefined },
      resource: tool.resource.map(template),
      context: Object.fromEntries(context),
    },
  };
}

function rebound(source: string, bindings: Bindings, rewrite = rebind): string {
  const rewritten = rewrite(source, bindings);
  if (rewritten !== undefined) return rewritten;
  throw new Unfit(`its arguments cannot stand for \`facts.input\` in \`${source}\`.`);
}
