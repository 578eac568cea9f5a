import type { RecordedError } from "../../model/events.js";
import { eachOf } from "../items/list.js";
import type { Session } from "../session.js";
import { reach } from "../state/graph.js";
import { isToolCall } from "../state/run-state.js";
import type { Step } from "../state/step.js";
import type { Track } from "../state/track.js";
import { recordStoppedWrites } from "../steps/unjudged.js";
import { stopReads } from "./withdraw.js";

export function requestReview(session: Session, track: Track, error: RecordedError): void {
  if (track.reviews.some((review) => review.stepId === error.stepId)) return;
  // A call that has written nothing leaves a person nothing to settle, and its agent can make it again.
  if (isToolCall(session.state) && !hasWritten(track)) abandon(session, track, error, "stop");
  else session.emit("REVIEW_REQUESTED", { item: track.item, error });
}

function hasWritten({ steps }: Track): boolean {
  return steps.some((step) => step.isWrite && (step.status === "COMPLETED" || step.status === "RUNNING" || step.doubt));
}

/** A guard or policy has said no. Nothing else is tried, but an item that has written nothing takes its `else` goal. */
export function refuse(session: Session, track: Track, error: RecordedError): void {
  recordStoppedWrites(session, track, error);
  const wrote = hasWritten(track);
  if (track.item === undefined || wrote || track.refusal !== undefined || track.abandoned !== undefined) {
    giveUp(session, track, error, { continuing: false, reviewing: wrote });
    return;
  }
  const otherwise = eachOf(session)?.else;
  session.emit("ITEM_REFUSED", { item: track.item, error, otherwise });
  if (otherwise === undefined) {
    abandon(session, track, error, "stop");
    return;
  }
  dropRest(session, track);
  session.emit("PLAN_INVALIDATED", { item: track.item, reason: "BRANCH" });
}

/** The goal is out of reach, so its `onFailure` applies. */
export function giveUp(
  session: Session,
  track: Track,
  error: RecordedError,
  { continuing = true, reviewing = true }: { continuing?: boolean; reviewing?: boolean } = {},
): void {
  if (track.onFailure === "compensate") abandon(session, track, error, "compensate");
  else if (track.onFailure === "review" && reviewing) requestReview(session, track, error);
  else abandon(session, track, error, track.onFailure === "continue" && continuing ? "continue" : "stop");
}

export function abandon(
  session: Session,
  track: Track,
  error: RecordedError,
  next: "compensate" | "continue" | "stop",
): void {
  recordStoppedWrites(session, track, error);
  session.emit("PLAN_ABANDONED", { item: track.item, error, next });
  session.cleared.delete(track);
  if (next !== "continue") {
    dropRest(session, track);
    return;
  }
  // Whatever rests on a failed, excluded or refuted step cannot be done. The rest goes on.
  const lost = track.steps.filter((step) => {
    if (step.status === "FAILED" || step.status === "WITHDRAWN") return true;
    return step.status === "PENDING" && track.excluded.some((gone) => gone.capabilityId === step.capabilityId);
  });
  dropDependents(session, lost);
}

/** Drops all that a track has yet to do, but for what settles or undoes the writes that it has sent. */
export function dropRest(session: Session, track: Track): void {
  const checks = track.steps.filter((step) => step.isUnfinished && step.isOwedCheck);
  const owed = reach(checks, (step) => step.dependsOn.filter((earlier) => earlier.isUnfinished && !earlier.isWrite));
  const undoing = (step: Step): boolean =>
    track.abandoned?.next === "compensate" && (step.verifies ?? step).compensates !== undefined;
  drop(
    session,
    track.steps.filter((step) => !owed.has(step) && !undoing(step)),
  );
}

export function dropDependents(session: Session, lost: readonly Step[]): void {
  const needing = (step: Step): Step[] => {
    const later = [...step.dependents].filter((other) => other.isUnfinished && other.dependsOn.includes(step));
    // A write that could no longer be checked is not sent.
    return step.verifies === undefined || step.isOwedCheck ? later : [...later, step.verifies];
  };
  drop(
    session,
    [...reach(lost, needing)].filter((step) => !step.isOwedCheck),
  );
}

function drop(session: Session, steps: readonly Step[]): void {
  const unsent = steps.filter(
    (step) => step.isUnfinished && !step.doubt && !(step.isWrite && step.status === "RUNNING"),
  );
  if (unsent.length === 0) return;
  stopReads(session, unsent);
  session.emit("PLAN_STEPS_DROPPED", { stepIds: unsent.map((step) => step.id) });
}
