import type { Plan, PlanStep } from "../../model/plan.js";

/** Its own steps, and those of its items' plans. */
export function allStepsOf(plan: Plan): readonly PlanStep[] {
  if (plan.each === undefined) return plan.steps;
  return [...plan.steps, ...plan.each.item.steps, ...(plan.each.otherwise?.steps ?? [])];
}
