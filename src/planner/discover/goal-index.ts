import type { Capability } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import type { Goal } from "../../model/goal.js";
import { memoise } from "../../model/memoise.js";
import { type Pace, UNHURRIED } from "../pace.js";
import { Reachability } from "./reachability.js";
import { deciderFacts } from "./targets.js";

/** Of every capability that could serve the goal under any request. */
export function reachabilityFor(catalog: Catalog, goal: Goal, pace: Pace): Reachability<Capability> {
  const indexes = indexesOf(catalog);
  const known = indexes.get(goal);
  if (known !== undefined) return known;
  const facts = goal.achieve.flatMap(({ fact, when }) => [fact, ...deciderFacts(goal, when)]);
  const mandatory = goal.mandatory.flatMap((id) => catalog.capabilities.get(id) ?? []);
  const { capabilities } = traceBack(catalog, facts, mandatory, (fact) => catalog.providers.get(fact), pace);
  const index = new Reachability([...capabilities], pace);
  indexes.set(goal, index);
  return index;
}

const indexesOf = memoise((_: Catalog) => new WeakMap<Goal, Reachability<Capability>>());

/** The providers of these facts, and of all that they, the `seeds` and their verifiers need in turn. */
export function traceBack(
  catalog: Catalog,
  wanted: Iterable<string>,
  seeds: readonly Capability[],
  providersOf: (fact: string) => readonly Capability[] | undefined,
  pace: Pace = UNHURRIED,
): { facts: Set<string>; capabilities: Set<Capability> } {
  const facts = new Set(wanted);
  const capabilities = new Set<Capability>();
  const include = (capability: Capability): void => {
    if (capabilities.has(capability)) return;
    pace();
    capabilities.add(capability);
    for (const fact of capability.needs) facts.add(fact);
    for (const fact of verifierOf(catalog, capability)?.needs ?? []) facts.add(fact);
  };
  seeds.forEach(include);
  for (const fact of facts) providersOf(fact)?.forEach(include);
  return { facts, capabilities };
}

export function verifierOf(catalog: Catalog, capability: Capability): Capability | undefined {
  return typeof capability.verify === "string" ? catalog.capabilities.get(capability.verify) : undefined;
}
