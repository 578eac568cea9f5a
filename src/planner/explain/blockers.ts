import { append } from "../../model/multimap.js";
import type { Candidate, Removal } from "../allow/candidate.js";
import type { Space } from "../compile/compile.js";
import { verifierOf } from "../discover/goal-index.js";
import { type Producer, Reachability } from "../discover/reachability.js";
import { type Pace, UNHURRIED } from "../pace.js";
import { listOf } from "./phrases.js";

export interface Blockage {
  /** The goal could be reached but for policy. */
  denied: boolean;
  reasons: string[];
}

type Way = Producer & { id: string };

export function describeRemoval({ id, reason }: Removal): string {
  return `${id}: ${reason}`;
}

/** What keeps the goal out of reach whatever the bounds. Undefined if nothing does. */
export function findBlockage(space: Space, removals: readonly Removal[], pace: Pace): Blockage | undefined {
  const allowed = space.candidates.slice(0, space.verifiersFrom).map((candidate) => {
    pace();
    return wayOf(candidate);
  });
  const { reached, isEnough } = reachWith(space, allowed, pace);
  if (isEnough) return undefined;
  const denied = reachWith(space, [...allowed, ...removals.filter(({ cause }) => cause === "denied")]).isEnough;
  const { missing, inTheWay } = traceBlockers(space, widened(space, allowed, reached, removals), removals);
  const rules = inTheWay
    .toSorted((a, b) => Number(b.cause === "denied") - Number(a.cause === "denied"))
    .map(describeRemoval);
  return { denied, reasons: denied ? [...rules, ...missing] : [...missing, ...rules] };
}

/** Discovery drops a step that serves only an unreachable one. Its facts are within reach, and not to blame. */
function widened(space: Space, allowed: readonly Way[], reached: Reached, removals: readonly Removal[]): Reached {
  const weighed = new Set([...space.candidates, ...removals].map(({ id }) => id));
  const dropped = [...space.situation.catalog.capabilities.values()].filter(({ id }) => !weighed.has(id));
  const { facts } = reachWith(space, [...allowed, ...dropped]).reached;
  const isStillBlocked = space.targets.facts.some((fact) => !facts.has(fact));
  return isStillBlocked ? { facts, ids: reached.ids } : reached;
}

/** A write is of use only if its verifier can follow it. */
function wayOf({ id, needs, provides, capability, verifier }: Candidate): Way {
  const forVerifier = verifier?.needs.filter((fact) => !capability.provides.includes(fact)) ?? [];
  return { id, needs: [...needs, ...forVerifier], provides };
}

function reachWith(
  { situation, targets }: Space,
  ways: readonly Way[],
  pace: Pace = UNHURRIED,
): { reached: Reached; isEnough: boolean } {
  const { facts, items } = new Reachability(ways, pace).from(situation.atHand, pace);
  const ids = new Set(items.map(({ id }) => id));
  const isEnough = targets.facts.every((fact) => facts.has(fact)) && targets.mandatory.every((id) => ids.has(id));
  return { reached: { facts, ids }, isEnough };
}

interface Reached {
  facts: ReadonlySet<string>;
  ids: ReadonlySet<string>;
}

/** Walks back from the goal through all that is out of reach, to the facts and rules at the bottom. */
function traceBlockers(
  { situation: { catalog, goal, say }, targets }: Space,
  reached: Reached,
  removals: readonly Removal[],
): { missing: string[]; inTheWay: Removal[] } {
  const removalsById = new Map<string, Removal[]>();
  for (const removal of removals) append(removalsById, removal.id, removal);
  const inTheWay = new Set<Removal>();
  const missing: string[] = [];
  const neededBy = new Map<string, string>();
  const need = (facts: readonly string[], by: string): void => {
    for (const fact of facts) if (!reached.facts.has(fact) && !neededBy.has(fact)) neededBy.set(fact, by);
  };
  const inspect = (id: string): void => {
    const capability = catalog.capabilities.get(id);
    const own = removalsById.get(id) ?? [];
    for (const removal of own) inTheWay.add(removal);
    if (capability === undefined || own.length > 0) return;
    need(capability.needs, id);
    const verifier = verifierOf(catalog, capability);
    if (verifier !== undefined)
      need(
        verifier.needs.filter((fact) => !capability.provides.includes(fact)),
        verifier.id,
      );
  };

  const sideOf = (id: string): string => `${id} (${catalog.capabilities.get(id)?.when})`;

  need(targets.facts, goal.id);
  for (const id of targets.mandatory.filter((owed) => !reached.ids.has(owed))) {
    missing.push(say.mandatoryMissing(id));
    inspect(id);
  }
  for (const [fact, by] of neededBy) {
    const ids = (catalog.providers.get(fact) ?? []).map(({ id }) => id);
    const isInapplicable = (id: string): boolean => removalsById.get(id)?.[0]?.cause === "inapplicable";
    if (ids.length === 0) missing.push(say.missingFact(fact, by));
    else if (ids.every(isInapplicable)) missing.push(say.noBranchApplies(fact, listOf(say, ids.map(sideOf))));
    [...ids, `reuse:${fact}`].forEach(inspect);
  }
  if (missing.length === 0 && inTheWay.size === 0) missing.push(say.circular(listOf(say, neededBy.keys())));
  return { missing, inTheWay: [...inTheWay] };
}
