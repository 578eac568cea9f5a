import { isWrite } from "../../model/capability.js";
import type { PlanningResult } from "../../model/planning.js";
import type { PlanProblem, Validation } from "../../model/validation.js";
import type { ProposedStep } from "../../planner/validate/proposal.js";
import type { RemainderRequest } from "../../runtime/protocol.js";
import type { Session } from "../../runtime/session.js";
import { judgeRemainder, planningOf } from "./judge.js";
import { replacementsOf } from "./replacements.js";
import { standingSteps } from "./standing.js";

interface Attempt {
  steps: readonly ProposedStep[];
  validation: Validation;
}

/** Replans a run that has no goal: the same steps again, with a stand-in for each that can no longer be taken. */
export function repairRemainder(session: Session, request: RemainderRequest): PlanningResult {
  const attempt = (steps: readonly ProposedStep[]): Attempt => ({
    steps,
    validation: judgeRemainder(session, request, steps),
  });
  let best = attempt(standingSteps(session));
  for (const problem of best.validation.problems) {
    const lost = best.steps.find(({ id }) => id === problem.stepId);
    if (lost === undefined || !isReplaceable(session, lost, problem)) continue;
    const others = new Set(best.validation.problems.filter(({ stepId }) => stepId !== lost.id).map(keyOf));
    for (const steps of replacementsOf(session.world.catalog, best.steps, lost, problem.code === "NOT_APPLICABLE")) {
      const next = attempt(steps);
      if (!next.validation.problems.every((left) => others.has(keyOf(left)))) continue;
      best = next;
      break;
    }
  }
  return planningOf(best.validation);
}

/** A write that policy denies is refused. Another way to do it would be a way round. */
function isReplaceable({ world }: Session, { capabilityId }: ProposedStep, { code }: PlanProblem): boolean {
  if (code === "CAPABILITY_UNAVAILABLE" || code === "NOT_APPLICABLE") return true;
  const capability = world.catalog.capabilities.get(capabilityId);
  return code === "POLICY_DENIED" && capability !== undefined && !isWrite(capability);
}

function keyOf({ message }: PlanProblem): string {
  return message;
}
