import { binomialTail, fisherTail, type Proportion } from "../statistics/tails.js";
import type { Threshold } from "../suggestions/thresholds.js";
import type { Chance } from "./detector.js";
import type { Sighting } from "./tally.js";

/** A rate must be this many times the base rate, however significant it is. */
const LEAST_LIFT = 1.5;
/** A rate above this is a pattern even if everything else is as bad. */
const INTOLERABLE_RATE = 0.4;
/** A comparison group smaller than this is filled up with tasks at the ordinary rate. */
const LEAST_COMPARED = 100;
const ORDINARY_RATE = 0.01;

export function countBy<Item>(items: readonly Item[], keyOf: (item: Item) => string | undefined): [string, number][] {
  const counts = new Map<string, number>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return [...counts].sort(([a, many], [b, more]) => more - many || (a < b ? -1 : 1));
}

/**
 * The evidence without its busiest user, or nothing if it is too little. Half of what the threshold
 * asks must come from the others, so a campaign gains nothing from a few bystanders.
 */
export function corroborated(
  sightings: readonly Sighting[],
  { minTasks, minUsers }: Threshold,
): Sighting[] | undefined {
  if (sightings.length < minTasks) return undefined;
  const users = countBy(sightings, ({ witness }) => witness.user);
  const others = sightings.filter(({ witness }) => witness.user !== users[0]?.[0]);
  return users.length >= minUsers && others.length >= minTasks / 2 ? others : undefined;
}

export function pValueAgainstChance({ hits, trials }: Proportion, { rate }: Chance): number {
  return hits / trials >= LEAST_LIFT * rate ? binomialTail(hits, trials, rate) : 1;
}

/** Two tests, either of which is enough, so the smaller p-value is doubled. */
export function pValueAgainstRest(group: Proportion, rest: Proportion): number {
  const missing = Math.max(0, LEAST_COMPARED - rest.trials);
  const base = { hits: rest.hits + Math.round(missing * ORDINARY_RATE), trials: rest.trials + missing };
  const isLifted = group.hits / group.trials >= (LEAST_LIFT * base.hits) / base.trials;
  const relative = isLifted ? fisherTail(group, base) : 1;
  return 2 * Math.min(relative, binomialTail(group.hits, group.trials, INTOLERABLE_RATE));
}
