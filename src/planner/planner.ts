import type { Catalog } from "../model/catalog.js";
import type { PlanningRequest, PlanningResult, SearchReport } from "../model/planning.js";
import type { PolicyEngine } from "../policy/decision.js";
import { alternativesTo } from "./alternatives/alternatives.js";
import { Explorer, effortToExplore } from "./alternatives/explorer.js";
import { ruledOutBeside } from "./alternatives/ruled-out.js";
import { cacheKeyOf } from "./cache/key.js";
import { PlanCache } from "./cache/plan-cache.js";
import { World } from "./cache/world.js";
import { plannedResult, unplannedResult } from "./explain/result.js";
import { allowanceFor } from "./select/allowance.js";
import { selectWithItems } from "./select/each.js";
import type { Means } from "./select/selection.js";
import { situationOf } from "./situation.js";

export interface Planner {
  plan(request: PlanningRequest): PlanningResult;
}

/** `clock` gives milliseconds, and serves only the planning budget. The planner owns a bounded cache of plans. */
export function createPlanner(catalog: Catalog, policy: PolicyEngine, clock: () => number): Planner {
  const cache = new PlanCache();
  return {
    plan(request: PlanningRequest): PlanningResult {
      const startedAt = clock();
      const elapsedMs = (): number => Math.round((clock() - startedAt) * 1000) / 1000;
      const values = { facts: request.facts, principal: request.principal, now: request.now };
      const key = cacheKeyOf(catalog, request);
      const cached = cache.find(key, values);
      if (cached !== undefined)
        return { ...cached, search: { ...cached.search, cached: true, elapsedMs: elapsedMs() } };

      const world = new World(values);
      const ms = request.preferences.budgetMs ?? catalog.limits.maxPlanningTimeMs;
      const allowance = allowanceFor(request, clock, startedAt, ms);
      const { result, isSettled } = planAfresh(catalog, request, world, { policy, allowance });
      // What a busy moment cut short is not kept for the requests that follow.
      if (isSettled && world.observations !== undefined) cache.keep(key, world.observations, result);
      return { ...result, search: { ...result.search, elapsedMs: elapsedMs() } };
    },
  };
}

function planAfresh(
  catalog: Catalog,
  request: PlanningRequest,
  world: World,
  means: Means,
): { result: PlanningResult; isSettled: boolean } {
  const { allowance } = means;
  const situation = situationOf(catalog, request, world);
  const selection = selectWithItems(situation, request, means);
  const report = (optimal: boolean, lowerBound = 0): SearchReport => {
    const bound = Number.isFinite(lowerBound) ? lowerBound : 0;
    return { optimal, lowerBound: bound, elapsedMs: 0, effort: allowance.selection.effort, cached: false };
  };
  if (selection.status !== "PLANNED") {
    const result = unplannedResult(situation, selection, report(false, selection.lowerBound));
    return { result, isSettled: selection.status !== "BUDGET_EXCEEDED" && allowance.hasTime() };
  }
  const explorer = new Explorer(allowance, effortToExplore(selection.problem));
  const others = { alternatives: alternativesTo(selection, explorer), ruledOut: ruledOutBeside(selection, explorer) };
  const result = plannedResult(selection, others, report(selection.outcome.optimal, selection.outcome.lowerBound));
  return { result, isSettled: allowance.hasTime() };
}
