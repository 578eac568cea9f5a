import type { Catalog } from "../../model/catalog.js";
import type { Estimate, PlanStep } from "../../model/plan.js";
import { tidy } from "./plan-view.js";

export function estimateOf(catalog: Catalog, steps: readonly PlanStep[], requiresConfirmation: boolean): Estimate {
  const estimate = { latencyMs: 0, workMs: 0, cost: 0, confidence: 1, reliability: 1, modelCalls: 0, humanWaitMs: 0 };
  let waits = requiresConfirmation ? 1 : 0;
  for (const step of steps) {
    const capability = step.reuses === undefined ? catalog.capabilities.get(step.capabilityId) : undefined;
    estimate.latencyMs = Math.max(estimate.latencyMs, endOf(step));
    estimate.workMs += step.latencyMs;
    estimate.cost += step.cost;
    estimate.confidence = Math.min(estimate.confidence, step.confidence);
    estimate.reliability = Math.min(estimate.reliability, step.reliability ?? capability?.reliability ?? 1);
    estimate.modelCalls += capability?.modelCalls ?? 0;
    if (capability?.run?.kind === "human") waits++;
  }
  estimate.latencyMs = tidy(estimate.latencyMs);
  estimate.workMs = tidy(estimate.workMs);
  estimate.cost = tidy(estimate.cost);
  estimate.humanWaitMs = waits * catalog.limits.humanWaitMs;
  return estimate;
}

/** From the step that ends last, back through whatever each step waited for longest. */
export function criticalPathOf(steps: readonly PlanStep[]): string[] {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const path: string[] = [];
  let step = lastToEnd(steps);
  while (step !== undefined) {
    path.push(step.id);
    step = lastToEnd([...step.dependsOn, ...(step.waitsFor ?? [])].flatMap((id) => byId.get(id) ?? []));
  }
  return path.reverse();
}

function lastToEnd(steps: readonly PlanStep[]): PlanStep | undefined {
  let last: PlanStep | undefined;
  for (const step of steps) {
    if (last === undefined || endOf(step) >= endOf(last)) last = step;
  }
  return last;
}

function endOf(step: PlanStep): number {
  return step.startMs + step.latencyMs;
}
