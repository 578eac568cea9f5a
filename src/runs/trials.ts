import type { Assignment } from "../engines/advice.js";
import { allStepsOf, type Plan } from "../model/plan.js";
import type { PlanningRequest, PlanningResult } from "../model/planning.js";
import type { Trial } from "../model/released.js";
import type { RunOptions } from "./options.js";

/** What keeps a task in one arm of a trial: its conversation if it names one, and otherwise the request itself. */
export function taskOf({ context }: RunOptions, request: readonly unknown[]): string {
  const named = [context?.conversationId, context?.correlationId].find((id) => typeof id === "string");
  return JSON.stringify(named ?? request);
}

/** The task's trials. For a release in shadow mode it plans as if that were in force, and only compares. */
export async function trialsOf(
  assignment: Assignment,
  plan: (request: PlanningRequest) => Promise<PlanningResult>,
  request: PlanningRequest,
  actual: Plan,
): Promise<Trial[]> {
  const shadowed = assignment.shadows.map(async ({ trial, released }) => {
    const other = (await plan({ ...request, conditions: { ...request.conditions, released } })).selectedPlan ?? actual;
    const savedMs = actual.estimate.latencyMs - other.estimate.latencyMs;
    return { ...trial, shadow: { differs: stepsOf(other) !== stepsOf(actual), savedMs } };
  });
  return [...assignment.trials, ...(await Promise.all(shadowed))];
}

/** Not the fingerprint, which names the template even where it changes no step. */
function stepsOf(plan: Plan): string {
  return JSON.stringify(
    allStepsOf(plan)
      .map(({ capabilityId, agentId }) => [capabilityId, agentId])
      .sort(),
  );
}
