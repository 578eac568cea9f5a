import type { Effect } from "../../model/capability.js";
import type { Plan } from "../../model/plan.js";

/** What the plans that a run has had so far say about one capability. */
export interface PlannedUse {
  effect: Effect;
  critical: boolean;
  /** Those that every one of its planned steps asks for. */
  confirmations: readonly string[];
  /** The capability that checks it. */
  verify?: string | undefined;
}

export function addPlan(uses: Map<string, PlannedUse>, plan: Plan): void {
  for (const part of [plan, plan.each?.item, plan.each?.otherwise]) {
    const steps = part?.steps ?? [];
    const checks = new Map(steps.map((step) => [step.verifies, step.capabilityId]));
    for (const { id, capabilityId, effect, risk, confirmations = [] } of steps) {
      const earlier = uses.get(capabilityId)?.confirmations ?? confirmations;
      uses.set(capabilityId, {
        effect,
        critical: effect === "irreversible" || risk === "CRITICAL",
        confirmations: confirmations.filter((role) => earlier.includes(role)),
        verify: checks.get(id),
      });
    }
  }
}
