import { hasEnded, type WaitingStatus } from "../model/run.js";
import { advanceTrack } from "./advance-track.js";
import { passCheckpoint } from "./confirmation/checkpoint.js";
import { lockForResending, putsLocksOff, sleepsOnLocks, stopAwaitingLocks } from "./confirmation/locks.js";
import { passInWaves } from "./confirmation/waves.js";
import { flushBatches } from "./items/batches.js";
import { giveWay, sweep, workOnChores } from "./items/pace.js";
import { SLICE } from "./items/sizes.js";
import { isLong } from "./items/slices.js";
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
    if (!workOnChores(session)) advanceDirtyTracks(session);
    session.recall.ask(session);
    if (hasEnded(state.status) || session.outstanding.size > 0 || session.suspended) return;
  } while (moveOnFromRest(session));
}

function advanceDirtyTracks(session: Session): void {
  const { state, traffic, pace } = session;
  const { dirty } = state;
  const { maxConcurrentItems } = session.world.catalog.limits;
  const waiting = dirty.values();
  for (;;) {
    if (pace.chores.length > 0 || (pace.moves >= SLICE && isLong(state))) {
      giveWay(session);
      return;
    }
    let track: Track | undefined;
    if (dirty.size > 0) {
      track = waiting.next().value as Track;
      dirty.delete(track);
    } else if (session.outstanding.size + session.recall.waiting < maxConcurrentItems) {
      // Those that wait for a total count, or every item would be tried and set aside at each look.
      track = traffic.nextThrottled();
    }
    if (track === undefined) return;
    pace.moves++;
    if (pace.isPastDeadline) stopAtDeadline(session, track);
    advanceTrack(session, track);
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
  // A wave ends before the next begins, or a long list's locks would pile up.
  if (putsLocksOff(session) || (isLong(state) && sleepsOnLocks(session))) return false;

  const { position } = state;
  const isAsking = isLong(state) ? passInWaves(session) : passCheckpoint(session);
  if (session.recall.isWanting || session.pace.chores.length > 0) return true;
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
  return track.active.size > 0 && [...track.active].some((step) => step.question !== undefined);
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
  const { state, pace } = session;
  // A long list is swept once, and from then on each item is looked at when it moves.
  if (pace.isPastDeadline) return;
  pace.isPastDeadline = isLong(state);
  sweep(session, state.openTracks(), (track) => stopAtDeadline(session, track));
}

function stopAtDeadline(session: Session, track: Track): void {
  if (track.outcome !== undefined || track.isStopping || track.reviews.length > 0) return;
  if (!hasWorkLeft(session, track)) return;
  const error = session.error("DEADLINE_EXCEEDED", "The run's deadline passed before its goal was reached.");
  stopAwaitingLocks(session);
  giveUp(session, track, error, { continuing: false, reviewing: track.applied.length > 0 });
}

function hasWorkLeft(session: Session, track: Track): boolean {
  if (track.invalid !== undefined) return true;
  if (track.plan?.each !== undefined && session.state.items === undefined) return true;
  return track.steps.some((step) => {
    const sent = step.isWrite && (step.status === "RUNNING" || step.doubt);
    return step.isUnfinished && step.verifies === undefined && !sent;
  });
}
