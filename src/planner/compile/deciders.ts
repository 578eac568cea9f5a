import { append } from "../../model/multimap.js";
import { compileExpression } from "../../policy/expression.js";
import { type Candidate, writes } from "../allow/candidate.js";
import type { Targets } from "../discover/targets.js";
import type { Situation } from "../situation.js";

export interface Deciders {
  /** Without the facts that are needed only before a write, and need not hold at the end. */
  targets: Targets;
  /** By write: the facts that decide whether it is wanted, where it must have them first. */
  awaited: ReadonlyMap<Candidate, readonly string[]>;
}

type Providers = ReadonlyMap<string, readonly Candidate[]>;

/**
 * The facts that decide a conditional goal fact are goals, which is enough while nothing removes them. One that can
 * be removed might be read only after the very writes that it decides on, so those writes need it.
 */
export function placeDeciders({ atHand }: Situation, targets: Targets, candidates: readonly Candidate[]): Deciders {
  const awaited = new Map<Candidate, string[]>();
  if (targets.undecided.length === 0) return { targets, awaited };

  const providers = new Map<string, Candidate[]>();
  for (const candidate of candidates) for (const fact of candidate.provides) append(providers, fact, candidate);
  const removable = new Set(candidates.flatMap(({ capability }) => capability.removes));
  const stillGoals = new Set(targets.outputs);
  for (const { fact, when } of targets.undecided) {
    for (const decider of compileExpression(when).facts.filter((name) => targets.facts.includes(name))) {
      const waiting = removable.has(decider) ? writesDecidedBy(decider, fact, targets, providers) : [];
      for (const write of waiting) append(awaited, write, decider);
      const isAwaited = waiting.length > 0 && providers.get(fact)?.every((provider) => waiting.includes(provider));
      if (atHand.has(fact) || !isAwaited) stillGoals.add(decider);
    }
  }
  return { targets: { ...targets, facts: targets.facts.filter((name) => stillGoals.has(name)) }, awaited };
}

/** The names of an operator's `needs`: the candidate's own come first. */
export function needsOf({ awaited }: Pick<Deciders, "awaited">, candidate: Candidate): readonly string[] {
  const deciders = awaited.get(candidate);
  return deciders === undefined ? candidate.needs : [...new Set([...candidate.needs, ...deciders])];
}

/** The writes that provide the conditional fact, and those on the way to it that remove its decider. */
function writesDecidedBy(decider: string, fact: string, targets: Targets, providers: Providers): Candidate[] {
  const beforeDecider = leadingTo(decider, providers);
  const isWantedAnyway = ({ id, provides }: Candidate): boolean =>
    targets.mandatory.includes(id) || provides.some((name) => targets.certain.includes(name));
  return [...leadingTo(fact, providers)].filter((candidate) => {
    if (!writes(candidate) || candidate.provides.includes(decider)) return false;
    if (candidate.provides.includes(fact)) return true;
    return (
      candidate.capability.removes.includes(decider) && !beforeDecider.has(candidate) && !isWantedAnyway(candidate)
    );
  });
}

function leadingTo(fact: string, providers: Providers): Set<Candidate> {
  const facts = new Set([fact]);
  const found = new Set<Candidate>();
  for (const name of facts) {
    for (const provider of providers.get(name) ?? []) {
      found.add(provider);
      for (const need of provider.needs) facts.add(need);
    }
  }
  return found;
}
