import type { PolicySource } from "../../model/catalog.js";
import type { Goal } from "../../model/goal.js";
import { groupBy } from "../../model/multimap.js";
import type { Declarations } from "../build/declarations.js";
import type { Draft } from "../build/draft.js";
import type { Place } from "../place.js";
import { factsOf } from "../snippet.js";
import { actionsNamedIn } from "../tool-rules.js";

/**
 * The entries that an included file brings and the catalog has no use for, such as most of an imported API.
 * It errs towards use. Without goals, or with tools, plans have other ends and may hold any capability.
 */
export function unusedEntries(
  declarations: Declarations,
  drafts: ReadonlyMap<string, Draft>,
  goals: readonly Goal[],
  policies: readonly PolicySource[],
): Place[] {
  const all = [...drafts.values()];
  const included = new Set(all.filter(({ place }) => place.document !== declarations.root && !place.patched));
  if (goals.length === 0 || declarations.tools.size > 0 || included.size === 0) return [];

  const providers = groupBy(all, ({ capability }) => capability.provides);
  const fallbacks = groupBy(all, ({ capability }) => capability.fallbackFor);
  const used = new Set(all.filter((draft) => !included.has(draft)));
  const wanted = new Set<string>();
  function use(id: string | false | undefined): void {
    const draft = typeof id === "string" ? drafts.get(id) : undefined;
    if (draft !== undefined) used.add(draft);
  }
  function want(fact: string): void {
    if (wanted.has(fact)) return;
    wanted.add(fact);
    for (const provider of providers.get(fact) ?? []) used.add(provider);
  }

  for (const { achieve, mandatory } of goals) {
    for (const { fact, when } of achieve) [fact, ...(when === undefined ? [] : factsOf(when))].forEach(want);
    mandatory.forEach(use);
  }
  for (const { value } of declarations.templates) {
    for (const step of value.steps) use(typeof step === "string" ? step : step.capability);
  }
  // A submitted plan needs no goal, but its irreversible writes need a policy that names them.
  actionsNamedIn(policies).forEach(use);
  for (const { capability, base } of used) {
    capability.needs.forEach(want);
    [capability.verify, capability.compensation, base?.capability.id].forEach(use);
    for (const fallback of fallbacks.get(capability.id) ?? []) used.add(fallback);
  }
  return [...included].filter((draft) => !used.has(draft) && draft.owner === undefined).map(({ place }) => place);
}
