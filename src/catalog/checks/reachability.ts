import type { Capability } from "../../model/capability.js";
import type { Goal } from "../../model/goal.js";
import { groupBy } from "../../model/multimap.js";
import type { Entry } from "../build/declarations.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";

/** Capabilities visited in all. Past it the remaining goals go unchecked, so that loading stays linear. */
const BUDGET = 2_000_000;

/** Ignores `removes`, conditions and policy: what is unreachable here is unreachable for every request. */
export function warnOfUnreachableGoals(
  goals: readonly Entry<Goal>[],
  capabilities: readonly Capability[],
  problems: Problems,
): void {
  if (goals.length === 0) return;
  const outOfReach = firstOutOfReach(capabilities);
  let visited = 0;
  for (const { value: goal, place } of goals) {
    const start = [...goal.inputs, ...goal.optional, ...goal.given];
    const wanted = goal.achieve.map(({ fact }) => fact);
    const { fact, missing, weighed } = outOfReach(start, wanted);
    if (fact !== undefined) {
      const hint =
        missing === undefined
          ? "The capabilities that lead to it all wait for each other."
          : `Nothing provides "${missing}": add it to \`inputs\`, or mend its spelling.`;
      problems.warn(
        "UNREACHABLE_GOAL",
        at(place, goal.each ? "each" : "achieve"),
        `no plan can reach "${fact}".`,
        hint,
      );
    }
    visited += weighed;
    if (visited > BUDGET) return;
  }
}

interface Shortfall {
  /** The first wanted fact that cannot be reached. */
  fact: string | undefined;
  /** The nearest fact on the way to it that nothing provides. */
  missing: string | undefined;
  /** How many capabilities were looked at. */
  weighed: number;
}

export function firstOutOfReach(
  capabilities: readonly Capability[],
): (start: readonly string[], wanted: readonly string[]) => Shortfall {
  const providers = groupBy(capabilities, ({ provides }) => provides);
  return (start, wanted) => {
    const relevant = relevantTo(wanted, new Set(start), providers);
    const reached = reachable(start, relevant);
    const fact = wanted.find((name) => !reached.has(name));
    return { fact, missing: fact && rootCause(fact, reached, providers), weighed: relevant.size };
  };
}

type Providers = ReadonlyMap<string, readonly Capability[]>;

function relevantTo(wanted: readonly string[], start: ReadonlySet<string>, providers: Providers): Set<Capability> {
  const relevant = new Set<Capability>();
  const facts = new Set(wanted);
  for (const fact of facts) {
    for (const capability of start.has(fact) ? [] : (providers.get(fact) ?? [])) {
      if (relevant.has(capability)) continue;
      relevant.add(capability);
      for (const need of capability.needs) facts.add(need);
    }
  }
  return relevant;
}

function reachable(start: readonly string[], capabilities: ReadonlySet<Capability>): Set<string> {
  const counters = Array.from(capabilities, (capability) => ({ capability, missing: capability.needs.length }));
  const waiting = groupBy(counters, ({ capability }) => capability.needs);
  const free = counters.flatMap(({ capability, missing }) => (missing === 0 ? capability.provides : []));
  const reached = new Set([...start, ...free]);
  for (const fact of reached) {
    for (const counter of waiting.get(fact) ?? []) {
      if (--counter.missing === 0) for (const provided of counter.capability.provides) reached.add(provided);
    }
  }
  return reached;
}

function rootCause(fact: string, reached: ReadonlySet<string>, providers: Providers): string | undefined {
  const open = new Set([fact]);
  for (const name of open) {
    const candidates = providers.get(name);
    if (candidates === undefined) return name;
    for (const { needs } of candidates) for (const need of needs) if (!reached.has(need)) open.add(need);
  }
  return undefined;
}
