import type { EventData, RecordedError } from "../../model/events.js";
import { compensationOf } from "../repair/compensate.js";
import { abandon, giveUp } from "../repair/give-up.js";
import type { Session } from "../session.js";
import type { Track } from "../state/track.js";
import { recordDenial } from "../steps/denial.js";
import { sweep } from "./pace.js";
import { isLong } from "./slices.js";

type Stop = EventData["ITEMS_STOPPING"];

/** Stops every track of the run. A long list takes many commits for that, so the journal first says that it must be done. */
export function stopAll(session: Session, stop: Stop): void {
  if (isLong(session.state)) session.emit("ITEMS_STOPPING", stop);
  carryOut(session, stop);
}

/** Takes up what an earlier owner left half stopped. */
export function finishStopping(session: Session): void {
  for (const stop of session.state.stopping) carryOut(session, stop);
}

function carryOut(session: Session, { cause, error }: Stop): void {
  const { state } = session;
  const tracks = cause === "cancel" ? [state.root, ...(state.items ?? [])] : state.openTracks();
  const stopTrack = (track: Track): void => {
    const isDone = track.abandoned?.error.code === error.code && track.abandoned.error.message === error.message;
    if (!isDone && (cause === "cancel" || track.outcome === undefined)) STOPS[cause](session, track, error);
  };
  sweep(session, tracks, stopTrack, () => {
    if (isLong(state)) session.emit("ITEMS_STOPPED", {});
  });
}

const STOPS: Record<Stop["cause"], (session: Session, track: Track, error: RecordedError) => void> = {
  cancel(session, track, error) {
    const hasWritesToUndo = track.applied.some(
      (write) => write.compensation === undefined && compensationOf(session, write),
    );
    const leftByReviewer = track.abandoned?.error.code === "ABANDONED" && track.abandoned.next === "stop";
    if (leftByReviewer || (track.outcome !== undefined && !hasWritesToUndo)) return;
    abandon(session, track, error, session.state.revoked ? "stop" : "compensate");
  },
  rejection(session, track, error) {
    if (!track.isStopping) abandon(session, track, error, track.onFailure === "continue" ? "stop" : "compensate");
  },
  halt: (session, track, error) => abandon(session, track, error, "stop"),
  reach(session, track, error) {
    if (track.isStopping || !track.isAtCheckpoint) return;
    const rules = error.constraintId === undefined ? [] : [error.constraintId];
    for (const step of track.steps) {
      if (step.isWrite && step.status === "PENDING")
        recordDenial(session, step, { ...error, code: "NO_PLAN" }, { rules });
    }
    giveUp(session, track, error, { continuing: false });
  },
};
