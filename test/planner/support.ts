import type { CatalogDefinition } from "../../src/catalog/definition.js";
import { loadCatalog } from "../../src/catalog/load.js";
import type { Catalog } from "../../src/model/catalog.js";
import { newFacts } from "../../src/model/facts.js";
import type { Plan, PlanStep } from "../../src/model/plan.js";
import type { PlanningRequest, PlanningResult, Progress } from "../../src/model/planning.js";
import { createPlanner, type Planner } from "../../src/planner/planner.js";
import { loadPolicy } from "../../src/policy/engine.js";

export const NOON = Date.parse("2030-01-07T12:00:00Z");

export interface Bench {
  catalog: Catalog;
  plan(request?: Partial<PlanningRequest>): PlanningResult;
  /** A planner with an empty cache. */
  fresh(clock?: () => number): Planner;
}

/** The clock stands still, so that no test turns on how busy the machine is. */
export async function plannerFor(definition: object): Promise<Bench> {
  const catalog = await loadCatalog(definition as CatalogDefinition);
  const policy = await loadPolicy(catalog.policies);
  const fresh = (clock: () => number = () => 0): Planner => createPlanner(catalog, policy, clock);
  const planner = fresh();
  return { catalog, fresh, plan: (request) => planner.plan(requestOf(request)) };
}

export function requestOf(request: Partial<PlanningRequest> = {}): PlanningRequest {
  const principal = { tenant: "default", user: "ana", roles: ["technician"] };
  return { goalId: "main", principal, now: NOON, preferences: {}, ...request, facts: newFacts(request.facts) };
}

export function progressOf(progress: Partial<Progress> = {}): Progress {
  return { done: [], failed: [], plannedWrites: [], elapsedMs: 0, costSpent: 0, budgetSpent: {}, ...progress };
}

export function selected(result: PlanningResult): Plan {
  if (result.selectedPlan === undefined) throw new Error(`${result.status}: ${result.rejectedReasons.join("; ")}`);
  return result.selectedPlan;
}

export function idsOf(plan: Plan): string[] {
  return plan.steps.map((step) => step.capabilityId).sort();
}

export function chosen(result: PlanningResult): string[] {
  return idsOf(selected(result));
}

export function stepFor(plan: Plan, capabilityId: string): PlanStep {
  const step = plan.steps.find((candidate) => candidate.capabilityId === capabilityId);
  if (step === undefined) throw new Error(`No step uses ${capabilityId}.`);
  return step;
}

export function printed(plan: Plan): string[] {
  return plan.steps.map(({ id, capabilityId, startMs, latencyMs, dependsOn }) => {
    const after = dependsOn.length === 0 ? "" : ` after ${dependsOn.join(" ")}`;
    return `${id} ${capabilityId} ${startMs}-${startMs + latencyMs}${after}`;
  });
}
