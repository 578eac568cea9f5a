import { refreshItems } from "../items/refresh-items.js";
import { atOnce, type Sliced } from "../items/slices.js";
import { giveUp } from "../repair/give-up.js";
import { refreshStaleReads } from "../repair/refresh.js";
import type { Session } from "../session.js";
import type { Track } from "../state/track.js";
import { recordDenial } from "../steps/denial.js";
import { Reckoning } from "../totals/uses.js";
import { type Assessment, assess, judgeAsBatches, needsAsking, standsAlone } from "./assess.js";
import { requestLocks } from "./locks.js";
import { limitsReach, Reach } from "./reach.js";
import { Request } from "./request.js";

/**
 * What stands between a run's reads and its writes. Reached when nothing is in flight, it takes the
 * held tracks one stage further each time: judged, confirmed, locked, read again, and then cleared.
 * Returns whether the run now waits at a confirmation.
 */
export function passCheckpoint(session: Session): boolean {
  const { state } = session;
  const position = state.position;
  const assessments = assessHeld(session, inListOrder(session.held), new Reckoning());
  // A refused item may take another goal, whose writes belong in the same confirmation.
  if (state.position !== position || assessments.length === 0) return false;
  if (state.items !== undefined) judgeAsBatches(session, assessments);
  if (session.recall.isWanting || exceedsBlastRadius(session, assessments)) return false;

  const toConfirm = new Set(assessments.filter((assessment) => needsAsking(session, assessment)));
  const going =
    toConfirm.size === 0 ? assessments : assessments.filter((each) => !toConfirm.has(each) && standsAlone(each));
  const onlySkips = assessments.every(({ listed, later }) => listed.length + later.length === 0);
  if (going.length === 0 || (session.options.simulate && !onlySkips)) {
    const request = new Request(session);
    atOnce(request.begin());
    if (request.add(assessments, assessments.some(isCritical))) atOnce(request.ask());
    return state.openConfirmation !== undefined && session.outstanding.size === 0;
  }
  if (!lock(session, going)) atOnce(clear(session, going));
  return false;
}

/** Leaves out the tracks whose course has changed, or that must first look a total up. */
export function assessHeld(session: Session, tracks: readonly Track[], reckoning: Reckoning): Assessment[] {
  const assessments: Assessment[] = [];
  for (const track of tracks) {
    if (!track.isAtCheckpoint) session.held.delete(track);
    const assessment = session.held.has(track) ? assess(session, track, reckoning) : undefined;
    if (assessment !== undefined) assessments.push(assessment);
  }
  return assessments;
}

export function isCritical({ track }: Assessment): boolean {
  return track.plan?.complexity === "CRITICAL";
}

/** Returns whether the locks must be waited for. */
export function lock(session: Session, going: readonly Assessment[]): boolean {
  const wanted = going.flatMap(({ listed }) => listed.flatMap((write) => write.decision.resources ?? []));
  const tracks = going.map(({ track }) => track);
  return requestLocks(session, tracks, wanted);
}

/** Items arrive as their reads end. A confirmation must not depend on that, or a resumed run would ask anew. */
export function inListOrder(tracks: ReadonlySet<Track>): Track[] {
  return [...tracks].sort((a, b) => (a.item ?? -1) - (b.item ?? -1));
}

function exceedsBlastRadius(session: Session, assessments: readonly Assessment[]): boolean {
  const forward = limitsReach(session) ? assessments.filter(({ track }) => !track.isStopping) : [];
  if (forward.length === 0) return false;
  const reach = new Reach(session);
  for (const { listed, later } of forward) reach.add([...listed, ...later]);
  const error = atOnce(reach.excess());
  if (error === undefined) return false;

  const rules = error.constraintId === undefined ? [] : [error.constraintId];
  for (const { step } of forward.flatMap(({ listed }) => listed))
    recordDenial(session, step, { ...error, code: "NO_PLAN" }, { rules });
  for (const { track } of forward) giveUp(session, track, error, { continuing: false });
  return true;
}

/** No track is cleared while any reads again, so that the items of one list reach their batches together. Returns whether they were. */
export function* clear(session: Session, going: readonly Assessment[]): Sliced<boolean> {
  if (session.state.items !== undefined && (yield* refreshItems(session, going))) return false;
  const reading = going.filter(({ track, listed, later, skipped }) =>
    refreshStaleReads(session, track, [...listed, ...later, ...skipped.map((step) => ({ step }))]),
  );
  if (reading.length > 0) return false;
  for (const { track } of going) {
    session.held.delete(track);
    session.cleared.add(track);
    session.state.dirty.add(track);
  }
  return true;
}
