import type { BlastRadius, Plan } from "../../model/plan.js";
import type { RiskLevel } from "../../model/risk.js";

/** `plan`, as a whole-plan constraint reads it. */
export interface PlanView {
  cost: number;
  latencyMs: number;
  workMs: number;
  confidence: number;
  modelCalls: number;
  riskLevel: RiskLevel;
  /** Sorted, with one entry for each step. */
  capabilityIds: readonly string[];
  blastRadius: BlastRadius;
}

export function viewOfPlan(plan: Plan): PlanView {
  const { cost, latencyMs, workMs, confidence, modelCalls } = plan.estimate;
  const capabilityIds = plan.steps.map((step) => step.capabilityId).sort();
  const { riskLevel, blastRadius } = plan;
  return { cost, latencyMs, workMs, confidence, modelCalls, riskLevel, capabilityIds, blastRadius };
}

/** Drops the noise of summed floats, so that 0.1 + 0.2 is 0.3 to a constraint and to a reader. */
export function tidy(figure: number): number {
  return Number.isInteger(figure) ? figure : Number(figure.toPrecision(12));
}
