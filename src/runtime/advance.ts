import { hasEnded, type WaitingStatus } from "../model/run.js";
import { advanceTrack } from "./advance-track.js";
import { passCheckpoint } from "./confirmation/checkpoint.js";
import { lockForResending } from "./confirmation/locks.js";
import { flushBatches } from "./items/batches.js";
import { describePause } from "./pause.js";
import { reviewWrite } from "./repair/doubt.js";
import { giveUp, requestReview } from "./repair/give-up.js";
import type { Session } from "./session.js";
import { wakeSleepers } from "./state/graph.js";
import type { Step } from "./state/step.js";
import type { Track } from "./state/track.js";

/** Does all that the run can do now. Afterwards it awaits answers, sleeps, waits for a person or has ended. */
export function advance(session: Session): void {
  const { state } = session;
  if (state.status !== "RUNNING") return;
  wakeSleepers(state, session.now);
  if (state.deadlineAt !== undefined && session.now > state.deadlineAt) enforceDeadline(session);

  do {
    advanceDirtyTracks(session);
    session.recall.ask(session);
    if (hasEnded(state.status) || session.outstanding.size > 0 || session.suspended) return;
  } while (moveOnFromRest(session));
}

function advanceDirtyTracks(session: Session): void {
  const { dirty } = session.state;
  const { throttled } = session.traffic;
  const { maxConcurrentItems } = session.world.catalog.limits;
  for (;;) {
    for (const track of dirty) {
      dirty.delete(track);
      advanceTrack(session, track);
    }
    if (throttled.size === 0) return;
    for (const track of throttled) {
      // Otherwise every item would be tried, and set aside again, each time a shared total is looked up.
      if (session.outstanding.size + session.recall.waiting >= maxConcurrentItems || dirty.size > 0) break;
      throttled.delete(track);
      advanceTrack(session, track);
    }
    if (dirty.size === 0) return;
  }
}

/** Nothing is in flight. Returns whether that has let the run do something more. */
function moveOnFromRest(session: Session): boolean {
  const { state, traffic } = session;
  if (traffic.wakeStragglers(state.dirty) || lockForResending(session)) return true;
  const sleepers = [...state.sleeping];
  // A step that will be tried again shortly may yet join a batch.
  if (!sleepers.some((step) => step.sleep?.reason === "retry") && flushBatches(session)) return true;
  if (sleepers.some(comesBeforeWrites)) return false;

  const { position } = state;
  const isAsking = passCheckpoint(session);
  if (session.recall.isWanting) return true;
  if (isAsking && state.dirty.size === 0) return wait(session, "AWAITING_CONFIRMATION");
  if (state.position !== position || state.dirty.size > 0 || session.outstanding.size > 0) return true;
  if (sleepers.length > 0) return false;

  if (state.openConfirmation !== undefined)
    session.emit("CONFIRMATION_VOIDED", { reason: "The run has changed course." });
  const { pausedBy } = session;
  if (pausedBy !== undefined) {
    const pause = { id: pausedBy.id, message: session.vault.put(describePause(pausedBy)) };
    session.emit("RUN_WAITING", { status: "PAUSED", pause });
    return false;
  }
  const tracks = state.openTracks();
  if (tracks.some((track) => track.reviews.length === 0 && hasQuestion(track))) return wait(session, "WAITING_HUMAN");
  for (const track of tracks) {
    const awaitsItems = track.item === undefined && state.openItems.size > 0;
    const awaitsList = track.item !== undefined && state.root.reviews.length > 0 && session.held.has(track);
    if (track.reviews.length === 0 && !awaitsItems && !awaitsList) reviewStuck(session, track);
  }
  return wait(session, "REQUIRES_REVIEW");
}

function comesBeforeWrites(step: Step): boolean {
  return step.sleep?.reason === "retry" || (!step.isWrite && !step.afterWrite);
}

function hasQuestion(track: Track): boolean {
  return [...track.active].some((step) => step.question !== undefined);
}

function wait(session: Session, status: WaitingStatus): false {
  session.emit("RUN_WAITING", { status });
  return false;
}

/** No step can start and none is awaited. Rather than hang, the run says so. */
function reviewStuck(session: Session, track: Track): void {
  for (const write of track.doubts) reviewWrite(session, write, "its check cannot run without it.");
  if (track.reviews.length > 0) return;
  const unchecked = track.applied.find((write) => write.verifier?.isUnfinished);
  if (unchecked !== undefined) {
    reviewWrite(session, unchecked, "its check cannot run, because a step that it needs did not complete.");
    return;
  }
  const waiting = track.steps.filter((step) => step.isUnfinished).map((step) => `"${step.capabilityId}"`);
  requestReview(
    session,
    track,
    session.error("RUN_STUCK", `None of the remaining steps can start: ${waiting.join(", ")}.`),
  );
}

/** Past the deadline no more work starts, but writes in flight end and are checked. */
function enforceDeadline(session: Session): void {
  for (const track of session.state.openTracks()) {
    if (track.isStopping || track.reviews.length > 0 || !hasWorkLeft(session, track)) continue;
    const error = session.error("DEADLINE_EXCEEDED", "The run's deadline passed before its goal was reached.");
    giveUp(session, track, error, { continuing: false, reviewing: track.applied.length > 0 });
  }
}

function hasWorkLeft(session: Session, track: Track): boolean {
  if (track.invalid !== undefined) return true;
  if (track.plan?.each !== undefined && session.state.items === undefined) return true;
  return track.steps.some((step) => {
    const sent = step.isWrite && (step.status === "RUNNING" || step.doubt);
    return step.isUnfinished && step.verifies === undefined && !sent;
  });
}
