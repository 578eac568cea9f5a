import type { Capability } from "../../model/capability.js";
import { append } from "../../model/multimap.js";
import type { EvidenceOffer } from "../../model/planning.js";
import type { Pace } from "../pace.js";
import type { Situation } from "../situation.js";
import { reachabilityFor, traceBack } from "./goal-index.js";
import type { Targets } from "./targets.js";

export interface Discovery {
  /** In order of id, so that nothing later turns on the catalog's order. */
  capabilities: readonly Capability[];
  /** In order of fact. */
  evidence: readonly EvidenceOffer[];
}

/** What can be reached from the facts at hand and leads to the goal. Policy is asked about nothing else. */
export function discover(situation: Situation, targets: Targets, pace: Pace): Discovery {
  const { catalog, goal, atHand, conditions } = situation;
  const offers = new Map((conditions.evidence ?? []).map((offer) => [offer.fact, offer]));
  const reached = reachabilityFor(catalog, goal, pace).from([...atHand, ...offers.keys()], pace).items;

  const providers = new Map<string, Capability[]>();
  const removable = new Set<string>();
  for (const capability of reached) {
    pace();
    for (const fact of capability.provides) append(providers, fact, capability);
    for (const fact of capability.removes) removable.add(fact);
  }
  const isOpen = (fact: string): boolean => !atHand.has(fact) || removable.has(fact);
  const owed = new Set(targets.mandatory);
  const mandatory = reached.filter(({ id }) => owed.has(id));
  const relevant = traceBack(
    catalog,
    targets.facts,
    mandatory,
    (fact) => (isOpen(fact) ? providers.get(fact) : []),
    pace,
  );

  // Old evidence cannot bring back a fact that a step of this plan removes.
  const usable = ({ fact }: EvidenceOffer): boolean =>
    relevant.facts.has(fact) && !atHand.has(fact) && !removable.has(fact);
  const byId = (a: Capability, b: Capability): number => {
    pace();
    return a.id < b.id ? -1 : 1;
  };
  return {
    capabilities: [...relevant.capabilities].sort(byId),
    evidence: [...offers.values()].filter(usable).sort((a, b) => (a.fact < b.fact ? -1 : 1)),
  };
}
