import { goalOf } from "../catalog/inputs.js";
import type { Catalog } from "../model/catalog.js";
import type { Bounds, Goal, Objective, Weights } from "../model/goal.js";
import type { Tenant } from "../model/organisation.js";
import type { Conditions, PlanningRequest, Progress } from "../model/planning.js";
import type { Principal } from "../model/principal.js";
import { riskRank } from "../model/risk.js";
import type { World } from "./cache/world.js";
import { type Phrases, phrasesIn } from "./explain/phrases.js";

/** A request, resolved against the catalog. Values and the time are not in it: only `world` answers for them. */
export interface Situation {
  catalog: Catalog;
  goal: Goal;
  principal: Principal;
  tenant: Tenant | undefined;
  objective: Objective;
  weights: Weights | undefined;
  bounds: Bounds;
  /** Every fact that holds before the plan starts. */
  atHand: ReadonlySet<string>;
  /** Those whose values are known. */
  valued: ReadonlySet<string>;
  /** Those whose values are still to come. */
  promised: ReadonlySet<string>;
  conditions: Conditions;
  progress: Progress | undefined;
  modelCallsSpent?: number | undefined;
  runnable: boolean;
  world: World;
  say: Phrases;
}

export function situationOf(catalog: Catalog, request: PlanningRequest, world: World): Situation {
  const { preferences, progress, principal } = request;
  const goal = goalOf(catalog, request.goalId);
  const tenant = catalog.tenants.get(principal.tenant);
  const valued = new Set(Object.keys(request.facts));
  const expected = [...(request.promised ?? []), ...(progress === undefined ? goal.inputs : [])];
  const promised = new Set(expected.filter((name) => !valued.has(name)));
  const given = progress === undefined ? goal.given : [];
  // A tenant's preference stands in for the default, never for what a goal has chosen.
  const preferred = goal.objective === "COMPLETE_TASK" ? tenant?.objective : undefined;
  return {
    catalog,
    goal,
    principal,
    tenant,
    objective: preferences.objective ?? preferred ?? goal.objective,
    weights: preferences.weights ?? goal.weights ?? tenant?.weights,
    bounds: tightestBounds([goal, tenant ?? {}, preferences]),
    atHand: new Set([...valued, ...promised, ...given, ...(request.holding ?? [])]),
    valued,
    promised,
    conditions: request.conditions ?? {},
    progress,
    modelCallsSpent: request.modelCallsSpent,
    runnable: request.runnable === true,
    world,
    say: phrasesIn(preferences.language),
  };
}

export function tightestBounds(sources: readonly Bounds[]): Bounds {
  const bounds: Bounds = {};
  for (const { minConfidence, maxRisk, maxCost, deadlineMs } of sources) {
    if (minConfidence !== undefined) bounds.minConfidence = Math.max(minConfidence, bounds.minConfidence ?? 0);
    if (maxRisk !== undefined && riskRank(maxRisk) <= riskRank(bounds.maxRisk ?? "CRITICAL")) bounds.maxRisk = maxRisk;
    if (maxCost !== undefined) bounds.maxCost = Math.min(maxCost, bounds.maxCost ?? Infinity);
    if (deadlineMs !== undefined) bounds.deadlineMs = Math.min(deadlineMs, bounds.deadlineMs ?? Infinity);
  }
  return bounds;
}

/** What the bounds leave for the rest of the run. */
export function allowanceOf({ bounds, progress }: Situation): { cost: number; latencyMs: number } {
  return {
    cost: Math.max(0, (bounds.maxCost ?? Infinity) - (progress?.costSpent ?? 0)),
    latencyMs: (bounds.deadlineMs ?? Infinity) - (progress?.elapsedMs ?? 0),
  };
}
