import { newFacts } from "../../model/facts.js";
import type { PlanningResult } from "../../model/planning.js";
import type { PlanProblem, Validation } from "../../model/validation.js";
import { PLANNING_VERSION } from "../../planner/explain/result.js";
import type { Proposal } from "../../planner/validate/proposal.js";
import type { ValidationRequest } from "../../planner/validate/review.js";
import { validateProposal } from "../../planner/validate/validate.js";
import type { RemainderRequest } from "../../runtime/protocol.js";
import type { Session } from "../../runtime/session.js";

/** Validates a whole run, past steps and all, under the catalog now in force. The plan holds only what is left. */
export function judgeRemainder(
  session: Session,
  request: RemainderRequest,
  steps: Proposal["steps"],
  problems: PlanProblem[] = [],
): Validation {
  const { root, created } = session.state;
  const outputs = root.outputs.map(({ name, step }) => ({ name, step: step?.id }));
  const done = steps.filter(({ past }) => past === "done").map(({ capabilityId }) => capabilityId);
  const unavailable = created.down?.map((capabilityId) => ({ capabilityId, reason: "it is supposed to be down" }));
  const validation: ValidationRequest = {
    principal: request.principal,
    now: request.now,
    preferences: request.preferences,
    runnable: true,
    conditions: { unavailable },
    progress: request.progress && { ...request.progress, done },
    run: runOf(session),
  };
  return validateProposal(session.world, { steps, outputs, objective: root.plan?.objective }, validation, problems)
    .validation;
}

function runOf({ state, vault }: Session): NonNullable<ValidationRequest["run"]> {
  const inputs = newFacts();
  for (const [name, { ref }] of state.root.inputs) if (ref !== undefined) inputs[name] = vault.get(ref);
  return {
    inputs,
    untrusted: state.created.untrusted ?? [],
    bounds: state.root.plan?.bounds ?? {},
    valueOf(stepId, fact) {
      const step = state.steps.get(stepId);
      const ref = step?.holds ? step.output(fact)?.ref : undefined;
      return ref === undefined ? undefined : { value: vault.get(ref) };
    },
  };
}

/** A validation in the shape that a run records. */
export function planningOf({ plan, problems }: Validation): PlanningResult {
  const rejectedReasons = problems.map(({ message }) => message);
  const isDenied = problems.some(({ code }) => code === "POLICY_DENIED");
  const reasons = plan === undefined ? rejectedReasons : ["The remaining steps passed validation again."];
  const result: PlanningResult = {
    status: isDenied ? "DENIED" : "NO_PLAN",
    alternatives: [],
    rejectedReasons,
    constraintsSatisfied: [],
    warnings: [],
    requiresConfirmation: plan?.requiresConfirmation ?? false,
    explanation: { reasons, alternatives: [], comparison: { columns: [], rows: [] } },
    search: { optimal: false, lowerBound: 0, elapsedMs: 0, effort: 0, cached: false },
    planningVersion: PLANNING_VERSION,
  };
  return plan === undefined
    ? result
    : { ...result, status: "PLANNED", planId: plan.planId, selectedPlan: plan, score: plan.score };
}
