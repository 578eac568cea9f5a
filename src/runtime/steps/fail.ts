import { type Capability, keyLifeMs } from "../../model/capability.js";
import type { ErrorClass, Failure, Usage } from "../../model/failure.js";
import { undoPartialWrite, wouldBeUndone } from "../repair/partial.js";
import { respondToFailure } from "../repair/respond.js";
import type { Session } from "../session.js";
import { keyAgeMs } from "../state/key-age.js";
import type { Step } from "../state/step.js";
import { recordUnsentWrite } from "./unjudged.js";

/** A service that asks for a longer pause than this is treated as down. */
const LONGEST_RETRY_AFTER_MS = 3_600_000;

export const KEY_EXPIRED =
  "The service may have forgotten its idempotency key (idempotentForMs), so it is not sent again";

interface Circumstances {
  jitter?: number | undefined;
  usage?: Usage | undefined;
  /** The process died during the call, which uses up no attempt and needs no pause. */
  crashed?: boolean;
}

/** Rumo itself will not make the call. For a write that is a denial, unless only a resend is refused. */
export function failUnsent(session: Session, step: Step, errorClass: ErrorClass, message: string): void {
  recordUnsentWrite(session, step, errorClass, session.vault.put(message));
  failStep(session, step, { class: errorClass, message, delivery: "unsent", transient: false });
}

export function failStep(session: Session, step: Step, reported: Failure, circumstances: Circumstances = {}): void {
  const failure: Failure = meetsItself(session, step, reported)
    ? { ...reported, delivery: "unknown", transient: true }
    : reported;
  // Doubt is sticky: a refusal of the second attempt says nothing about the first.
  const inDoubt = step.isWrite && (step.doubt || leavesDoubt(session, step, failure));
  const dueAt = nextAttemptAt(session, step, failure, inDoubt, circumstances);
  const tooLate = inDoubt && dueAt !== undefined && !keyStands(session, step, dueAt);
  const retryAt = tooLate ? undefined : dueAt;
  const waits = session.state.waitsOf(step.track);
  session.emit("PLAN_STEP_FAILED", {
    stepId: step.id,
    capabilityId: step.capabilityId,
    class: failure.class,
    message: session.vault.put(tooLate ? `${failure.message}. ${KEY_EXPIRED}` : failure.message),
    details: failure.details === undefined ? undefined : session.vault.put(failure.details),
    delivery: failure.delivery,
    status: failure.status,
    inDoubt: inDoubt || undefined,
    crashed: circumstances.crashed,
    retryAt,
    usage: circumstances.usage,
  });
  if (session.state.waitsOf(step.track) > waits) session.cleared.delete(step.track);
  if (!session.state.degraded) session.emit("PLAN_DEGRADED", { reason: failure.class, stepId: step.id });
  if (step.partial) undoPartialWrite(session, step, failure);
  else if (retryAt === undefined && !inDoubt) respondToFailure(session, step, failure);
}

/** Whether a write that is sent at that time can count on its service to know its key, and so to apply it once. */
export function keyStands(session: Session, write: Step, at: number): boolean {
  const capability = session.capabilityOf(write);
  return capability?.idempotent === true && keyAgeMs(session.state, write, at) < keyLifeMs(capability);
}

/**
 * A service answers 409 to a key whose first request is still running. So a conflict refuses nothing while an earlier
 * sending is unaccounted for, even if a person who looked too soon has said that it did not happen.
 */
function meetsItself(session: Session, step: Step, failure: Failure): boolean {
  if (failure.class !== "CONFLICT" || step.firstSending?.unanswered !== true) return false;
  return step.doubt || keyStands(session, step, session.now);
}

function leavesDoubt(session: Session, step: Step, failure: Failure): boolean {
  if (failure.delivery === "partial") return !wouldBeUndone(session, step);
  if (failure.delivery === "errored") return step.effect !== "transactional";
  return failure.delivery === "unknown";
}

function nextAttemptAt(
  session: Session,
  step: Step,
  failure: Failure,
  inDoubt: boolean,
  { jitter, crashed }: Circumstances,
): number | undefined {
  const capability = session.capabilityOf(step);
  if (capability === undefined || !failure.transient) return undefined;
  // Its receipt will tell, which is surer than a key.
  if (inDoubt && step.receipt !== undefined) return undefined;
  if ((inDoubt || !step.isWrite) && !capability.idempotent) return undefined;
  // A check or a compensation is owed whatever becomes of the goal.
  const owed = step.verifies !== undefined || step.compensates !== undefined;
  if (step.track.isStopping && !owed) return undefined;
  if (crashed) return session.now;
  if (step.attempts >= capability.retry.attempts) return undefined;

  const asked = failure.retryAfterMs ?? 0;
  if (asked > LONGEST_RETRY_AFTER_MS) return undefined;
  const at = session.now + Math.max(asked, backoffMs(capability, step.attempts, jitter ?? session.options.random()));
  const { deadlineAt } = session.state;
  return !owed && deadlineAt !== undefined && at > deadlineAt ? undefined : at;
}

/** Exponential, with half of each pause left to chance. */
function backoffMs({ retry }: Capability, attempts: number, jitter: number): number {
  const pause = Math.min(retry.maxDelayMs, retry.baseDelayMs * 2 ** Math.max(0, attempts - 1));
  return Math.round((pause * (1 + jitter)) / 2);
}
