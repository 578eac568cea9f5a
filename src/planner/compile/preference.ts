import type { Candidate } from "../allow/candidate.js";
import { isNamedBy } from "../allow/glob.js";
import type { Situation } from "../situation.js";

/** One point for each preference that a step passes over: its tenant's, a released one, and its goal's agent. */
export function penaltiesFor(
  { tenant, goal, conditions }: Situation,
  candidates: readonly Candidate[],
): (step: Candidate) => number {
  const preferences: ((candidate: Candidate) => boolean)[] = [];
  if (tenant !== undefined && tenant.prefer.length > 0) {
    preferences.push(({ capability }) => isNamedBy(tenant.prefer, capability));
  }
  const released = conditions.released?.prefer ?? [];
  if (released.length > 0) preferences.push(({ capability }) => released.includes(capability.id));
  if (goal.affinity !== undefined) preferences.push(({ agent }) => agent?.id === goal.affinity);

  // Only a step that a preferred one could replace is charged, or the penalty would merely count steps.
  const passedOver = preferences.map((isPreferred) => {
    const preferred = candidates.filter(isPreferred);
    const ids = new Set(preferred.map(({ id }) => id));
    const facts = new Set(preferred.flatMap(({ provides }) => provides));
    return (step: Candidate) =>
      !isPreferred(step) && (ids.has(step.id) || step.provides.some((fact) => facts.has(fact)));
  });
  return (step) => (step.reusedFact === undefined ? passedOver.filter((applies) => applies(step)).length : 0);
}
