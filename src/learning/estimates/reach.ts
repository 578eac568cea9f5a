import { type Capability, isWrite } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import { memoise } from "../../model/memoise.js";

/** These capabilities, and all that a plan might take in for their sake. */
function upstreamOf(catalog: Catalog, roots: readonly Capability[]): Set<Capability> {
  const found = new Set(roots);
  const facts = new Set<string>();
  for (const { needs, verify } of found) {
    const verifier = verify ? catalog.capabilities.get(verify) : undefined;
    if (verifier !== undefined) found.add(verifier);
    for (const fact of needs) {
      if (facts.has(fact)) continue;
      facts.add(fact);
      for (const provider of catalog.providers.get(fact) ?? []) found.add(provider);
    }
  }
  return found;
}

/** The origins of every capability that a plan for this goal could hold. */
export function originsServing(catalog: Catalog, goalId: string): ReadonlySet<string> {
  const each = catalog.goals.get(goalId)?.each;
  const goals = [goalId, each?.goal, each?.else].flatMap((id) => catalog.goals.get(id ?? "") ?? []);
  const roots = goals.flatMap(({ achieve, mandatory }) => [
    ...achieve.flatMap(({ fact }) => catalog.providers.get(fact) ?? []),
    ...mandatory.flatMap((id) => catalog.capabilities.get(id) ?? []),
  ]);
  return new Set([...upstreamOf(catalog, roots)].map(({ origin }) => origin));
}

/** The writes, and the reads whose price can decide which writes a plan makes. */
const steeringWrites = memoise((catalog: Catalog): ReadonlySet<string> => {
  const origins = new Set([...catalog.capabilities.values()].filter(isWrite).map(({ origin }) => origin));
  if (origins.size === 0) return origins;
  for (const rivals of catalog.providers.values()) {
    if (rivals.length < 2) continue;
    const ways = rivals.map((rival) => upstreamOf(catalog, [rival]));
    const unshared = ways.flatMap((way) => [...way].filter((step) => !ways.every((other) => other.has(step))));
    if (unshared.some(isWrite)) for (const { origin } of unshared) origins.add(origin);
  }
  return origins;
});

/** A figure that fades gets its capability tried again, and no write is ever made as a trial. */
export function mayFade(catalog: Catalog, origin: string): boolean {
  return !steeringWrites(catalog).has(origin);
}
