import { groupBy } from "../../model/multimap.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { factsOf } from "../snippet.js";
import type { Bindings, Draft } from "./draft.js";

export interface Attachment<Rule> {
  draft: Draft;
  rule: Rule;
}

interface Inheritance<Rule> {
  keyOf(rule: Rule): string;
  /** The rule as the fallback must meet it: the same object, if it needs no rewriting. */
  forFallback(rule: Rule, replaced: Draft, fallback: Draft): Rule;
}

/** Passes each rule on from what it names to their aliases and their fallbacks, to any depth. */
export function spreadRules<Rule>(
  named: readonly Attachment<Rule>[],
  drafts: ReadonlyMap<string, Draft>,
  { keyOf, forFallback }: Inheritance<Rule>,
): Map<Draft, Map<string, Rule>> {
  const attached = new Map<Draft, Map<string, Rule>>();
  if (named.length === 0) return attached;
  const aliases = groupBy(drafts.values(), ({ base }) => (base === undefined ? [] : [base.capability.id]));
  const fallbacks = groupBy(drafts.values(), ({ capability }) => capability.fallbackFor);
  const open = named.map((attachment) => ({ ...attachment, reboundBy: [] as readonly Draft[] }));
  for (let next = open.pop(); next !== undefined; next = open.pop()) {
    const { draft, rule, reboundBy } = next;
    const rules = attached.get(draft) ?? new Map<string, Rule>();
    if (rules.has(keyOf(rule))) continue;
    attached.set(draft, rules.set(keyOf(rule), rule));
    for (const alias of aliases.get(draft.capability.id) ?? []) open.push({ draft: alias, rule, reboundBy });
    // Fallbacks may form a loop, around which a rule must not be rewritten without end.
    if (reboundBy.includes(draft)) continue;
    for (const fallback of fallbacks.get(draft.capability.id) ?? []) {
      const inherited = forFallback(rule, draft, fallback);
      open.push({
        draft: fallback,
        rule: inherited,
        reboundBy: inherited === rule ? reboundBy : [...reboundBy, draft],
      });
    }
  }
  return attached;
}

/**
 * The rule of an alias reads the alias's names, and its fallback must judge the same values without them. These are the
 * bindings to write into a rule that reads those facts: none if it needs none, and `unfit` if the fallback's own would
 * capture them.
 */
export function bindingsForFallback(
  facts: readonly string[],
  { bindings }: Draft,
  fallback: Draft,
): Bindings | "unfit" | undefined {
  if (bindings === undefined) return undefined;
  const differs = (name: string): boolean =>
    bindings[name] !== undefined && bindings[name] !== fallback.bindings?.[name];
  if (!facts.some(differs)) return undefined;
  const differing = Object.fromEntries(Object.entries(bindings).filter(([name]) => differs(name)));
  const captured = Object.values(differing)
    .flatMap((source) => factsOf(source))
    .some((name) => fallback.bindings?.[name]);
  return captured ? "unfit" : Object.setPrototypeOf(differing, null);
}

export function reportUninherited(rule: string, replaced: Draft, fallback: Draft, problems: Problems): void {
  const message = `it cannot inherit ${rule}, which reads the names of "${replaced.capability.id}".`;
  problems.error("INVALID_ALIAS", at(fallback.place, "fallbackFor"), message, "Make it an alias with the same `with`.");
}
