import type { Catalog } from "../../model/catalog.js";
import { sha256 } from "../../model/digest.js";
import { memoise } from "../../model/memoise.js";
import type { ObservedEstimate, PlanningRequest, Progress } from "../../model/planning.js";

/** Estimates are long and change seldom, and come as the same list until they do. */
const digestOfEstimates = memoise((estimates: readonly ObservedEstimate[]) =>
  sha256(JSON.stringify(estimates)).slice(0, 32),
);

/** Everything in a request but its values and its time, which are checked question by question. */
export function cacheKeyOf(catalog: Catalog, request: PlanningRequest): string {
  const { facts, now: _, progress, conditions, ...shape } = request;
  const world = conditions?.estimates
    ? { ...conditions, estimates: digestOfEstimates(conditions.estimates) }
    : conditions;
  return JSON.stringify([shape, world, Object.keys(facts), progress && whatMatters(catalog, request, progress)]);
}

/** No two runs have spent the same time, so time and cost are in the key only where something limits them. */
function whatMatters(catalog: Catalog, request: PlanningRequest, progress: Progress): Progress {
  const bounds = [
    catalog.goals.get(request.goalId),
    catalog.tenants.get(request.principal.tenant),
    request.preferences,
  ];
  const hasDeadline = bounds.some((source) => source?.deadlineMs !== undefined);
  const hasCostLimit = bounds.some((source) => source?.maxCost !== undefined);
  const isJudged = catalog.planConstraints.length > 0 || catalog.templates.length > 0;
  return {
    ...progress,
    elapsedMs: hasDeadline ? progress.elapsedMs : 0,
    costSpent: hasCostLimit || isJudged ? progress.costSpent : 0,
  };
}
