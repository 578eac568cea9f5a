import { isDenial } from "../../model/run.js";
import { leaveBranch } from "../branches.js";
import { abandon, refuse, requestReview } from "../repair/give-up.js";
import { refreshStaleReads } from "../repair/refresh.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { recordDenial } from "./denial.js";
import { failUnsent } from "./fail.js";
import type { Objection } from "./judge.js";

type RuleObjection = Extract<Objection, { code: string }>;

/** Acts on what stands against a step. */
export function upholdObjection(session: Session, step: Step, objection: Objection): void {
  const { track } = step;
  if (objection.verdict === "unread") return;
  if (step.copyFor !== undefined && objection.verdict !== "skip") {
    if ("code" in objection) recordIfDenial(session, step, objection);
    failUnsent(session, step, "BUSINESS_RULE", "message" in objection ? objection.message : 'Its "when" is false.');
    return;
  }
  switch (objection.verdict) {
    case "branch":
      if (track.isStopping) failUnsent(session, step, "BUSINESS_RULE", 'Its "when" is false.');
      else leaveBranch(session, track, step);
      return;
    case "skip":
      skip(session, step);
      return;
    case "invalid":
      failUnsent(session, step, "VALIDATION_ERROR", objection.message);
      return;
    default:
      upholdRule(session, step, objection);
  }
}

function upholdRule(session: Session, step: Step, objection: RuleObjection): void {
  const { code, message, constraintId } = objection;
  const denied = code === "POLICY_DENIED";
  // A denied read may have an allowed equivalent. What settles a write has no way round, and ends in review.
  // A track that is stopping runs nothing else, so there this goes for the reads behind a check too.
  const settlesWrite = step.doubt || step.verifies !== undefined || step.track.isStopping;
  const fails = settlesWrite || (denied && !step.isWrite && !session.state.revoked);
  // A rule that reads `now` may object to a record only because that was read before a wait.
  if (!fails && step.isWrite && !session.state.revoked && refreshStaleReads(session, step.track, [{ step }])) return;
  const error = session.error(code, message, { stepId: step.id, constraintId });
  recordIfDenial(session, step, objection);
  if (fails) failUnsent(session, step, denied ? "AUTHORIZATION_ERROR" : "BUSINESS_RULE", message);
  else if (objection.verdict === "unknown") requestReview(session, step.track, error);
  else if (session.state.revoked) abandon(session, step.track, error, "stop");
  else refuse(session, step.track, error);
}

function recordIfDenial(session: Session, step: Step, objection: RuleObjection): void {
  const { code, message, constraintId, totals } = objection;
  const rules = constraintId === undefined ? objection.rules : [constraintId];
  if (isDenial(code)) recordDenial(session, step, session.error(code, message), { rules, totals });
}

function skip(session: Session, step: Step): void {
  const capability = session.capabilityOf(step);
  session.emit("PLAN_STEP_SKIPPED", {
    stepId: step.id,
    capabilityId: step.capabilityId,
    outputs: capability?.provides.map((name) => [name] as const) ?? [],
    removes: capability?.removes.length ? capability.removes : undefined,
  });
  skipCheck(session, step);
}

/** A write that was not sent, or that a person has vouched for, needs no check. */
export function skipCheck(session: Session, write: Step): void {
  const { verifier } = write;
  if (verifier === undefined || verifier.holds) return;
  session.emit("PLAN_STEP_SKIPPED", { stepId: verifier.id, capabilityId: verifier.capabilityId, outputs: [] });
}
