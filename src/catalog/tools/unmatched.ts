import type { Catalog } from "../../model/catalog.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import { isSlipFor } from "../../model/nearest.js";
import { FACT_PREFIX } from "../build/guards.js";
import { matchesGlob } from "../glob.js";
import { rulesBehind } from "../load.js";
import { at } from "../place.js";
import { Problems } from "../problems.js";
import { actionsNamedIn } from "../tool-rules.js";

/** An error for each entry of `tools` and each guard that matches none of these tools, and so leaves the real one free. */
export function unmatchedToolRules(catalog: Catalog, names: Iterable<string>): Diagnostic[] {
  const problems = new Problems();
  const listed = [...names];
  const matchesAny = (pattern: string, among: Iterable<string>): boolean =>
    [...among].some((name) => matchesGlob(pattern, name));
  const { tools = [], constraints = [] } = rulesBehind(catalog) ?? {};
  for (const [pattern, { place }] of tools) {
    if (matchesAny(pattern, listed)) continue;
    problems.error("UNKNOWN_TOOL", place, "no server has such a tool.", problems.suggest(pattern, listed));
  }
  for (const [, { value, place }] of constraints) {
    for (const [index, target] of (value.before ?? []).entries()) {
      if (
        target.startsWith(FACT_PREFIX) ||
        matchesAny(target, listed) ||
        matchesAny(target, catalog.capabilities.keys())
      )
        continue;
      const message = `before: "${target}" matches no server's tool, so it would guard nothing.`;
      problems.error("GUARD_MATCHES_NOTHING", at(place, "before", index), message, problems.suggest(target, listed));
    }
  }
  return [...problems.diagnostics(), ...misspeltActions(catalog, listed)];
}

/** A policy may be shared, and name tools that are not here. A name that is a slip for one that is here is another matter. */
function misspeltActions({ policies, capabilities }: Catalog, listed: readonly string[]): Diagnostic[] {
  const named = new Set(actionsNamedIn(policies));
  const unnamed = listed.filter((name) => !named.has(name));
  return [...named].flatMap((action): Diagnostic[] => {
    const meant =
      capabilities.has(action) || listed.includes(action) ? undefined : unnamed.find((name) => isSlipFor(action, name));
    if (meant === undefined) return [];
    const message = `The policy names Action::"${action}", which is no server's tool, so that rule has no effect.`;
    return [{ code: "POLICY_UNKNOWN_ACTION", severity: "error", message, hint: `Did you mean "${meant}"?` }];
  });
}
