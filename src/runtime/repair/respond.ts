import type { Failure } from "../../model/failure.js";
import type { Exclusion } from "../../model/planning.js";
import type { Trigger } from "../../model/run.js";
import type { Session } from "../session.js";
import { reach, readsFedBy, readsFeeding } from "../state/graph.js";
import { isToolCall } from "../state/run-state.js";
import type { Step } from "../state/step.js";
import { reviewWrite } from "./doubt.js";
import { dropDependents, requestReview } from "./give-up.js";
import { canReadAgain } from "./refresh.js";
import { withdraw } from "./withdraw.js";

/** Decides what follows a step that has failed for good, and is in no doubt. */
export function respondToFailure(session: Session, step: Step, failure: Failure): void {
  const { track } = step;
  if (step.copyFor !== undefined) {
    dropDependents(session, [step]);
    return;
  }
  if (step.verifies !== undefined) {
    reviewWrite(session, step.verifies, `its check "${step.capabilityId}" failed: ${failure.message}`);
    return;
  }
  if (step.compensates !== undefined) {
    const message = `"${step.capabilityId}" did not undo "${step.compensates.capabilityId}": ${failure.message}`;
    requestReview(session, track, session.error("COMPENSATION_FAILED", message, { stepId: step.id }));
    return;
  }
  // An agent chose a call's arguments, so it is the one to hear of a conflict and choose again.
  const mayWriteAgain = step.isWrite && track.abandoned === undefined && !isToolCall(session.state);
  if (mayWriteAgain && isConflict(failure) && readsAgain(session, step)) {
    invalidate(session, step, "RESOURCE_STATE_CHANGED");
    return;
  }
  // What was derived from its earlier reading could never be read again, so the replan provides that too.
  if (step.reopened !== undefined && track.abandoned === undefined) {
    withdraw(session, readsFedBy(step).filter(canReadAgain), triggerOf(failure));
  }
  const exclusion = { capabilityId: step.capabilityId, agentId: step.planned?.agentId, reason: failure.class };
  invalidate(session, step, triggerOf(failure), exclusion);
}

/** Asks for a replan because of this step. In a track that is past replanning, what needed the step is dropped. */
export function invalidate(session: Session, step: Step, reason: Trigger, exclude?: Exclusion): void {
  const { track } = step;
  if (track.abandoned !== undefined) {
    dropDependents(session, [step]);
    return;
  }
  const slot = step.planned?.reuses?.fact ?? session.capabilityOf(step)?.provides[0] ?? step.capabilityId;
  session.emit("PLAN_INVALIDATED", { item: track.item, reason, stepId: step.id, exclude, slot });
}

function isConflict(failure: Failure): boolean {
  return failure.delivery === "refused" && (failure.class === "CONFLICT" || failure.class === "STALE_VERSION");
}

/** The write met a state other than the one that was read. With no read behind it, it would only meet it again. */
function readsAgain(session: Session, write: Step): boolean {
  const behind = reach(readsFeeding(write), (read) => readsFeeding(read));
  return withdraw(
    session,
    [...behind].filter((read) => read.completedBy !== "answer"),
    "RESOURCE_STATE_CHANGED",
  );
}

function triggerOf(failure: Failure): Trigger {
  if (failure.class === "TIMEOUT") return "TIMEOUT";
  return failure.class === "NETWORK" ? "CAPABILITY_UNAVAILABLE" : "EXTERNAL_FAILURE";
}
