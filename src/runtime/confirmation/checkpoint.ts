import { newFacts } from "../../model/facts.js";
import { checkImpact } from "../../planner/impact.js";
import { Literals } from "../../planner/validate/literals.js";
import { refreshItems } from "../items/refresh-items.js";
import { giveUp } from "../repair/give-up.js";
import { refreshStaleReads } from "../repair/refresh.js";
import type { Session } from "../session.js";
import type { Track } from "../state/track.js";
import { recordDenial } from "../steps/denial.js";
import { heldFacts } from "../steps/gather.js";
import { Reckoning } from "../totals/uses.js";
import { type Assessment, assess, judgeAsBatches, needsAsking, standsAlone } from "./assess.js";
import { blastRadiusOf } from "./listing.js";
import { requestLocks } from "./locks.js";
import { requestConfirmation } from "./request.js";

/**
 * What stands between a run's reads and its writes. Reached when nothing is in flight, it takes the
 * held tracks one stage further each time: judged, confirmed, locked, read again, and then cleared.
 * Returns whether the run now waits at a confirmation.
 */
export function passCheckpoint(session: Session): boolean {
  const { state } = session;
  const position = state.position;
  const assessments: Assessment[] = [];
  const reckoning = new Reckoning();
  for (const track of inListOrder(session.held)) {
    if (!isAtCheckpoint(track)) {
      session.held.delete(track);
      continue;
    }
    const assessment = assess(session, track, reckoning);
    if (assessment !== undefined) assessments.push(assessment);
  }
  // A refused item may take another goal, whose writes belong in the same confirmation.
  if (state.position !== position || assessments.length === 0) return false;
  if (state.items !== undefined) judgeAsBatches(session, assessments);
  if (session.recall.isWanting || exceedsBlastRadius(session, assessments)) return false;

  const toConfirm = new Set(assessments.filter((assessment) => needsAsking(session, assessment)));
  const going =
    toConfirm.size === 0 ? assessments : assessments.filter((each) => !toConfirm.has(each) && standsAlone(each));
  const onlySkips = assessments.every(({ listed, later }) => listed.length + later.length === 0);
  if (going.length === 0 || (session.options.simulate && !onlySkips)) {
    requestConfirmation(session, assessments);
    return state.openConfirmation !== undefined && session.outstanding.size === 0;
  }
  const wanted = going.flatMap(({ listed }) => listed.flatMap((write) => write.decision.resources ?? []));
  const tracks = going.map(({ track }) => track);
  if (!requestLocks(session, tracks, wanted)) clear(session, going);
  return false;
}

/** Items arrive as their reads end. A confirmation must not depend on that, or a resumed run would ask anew. */
function inListOrder(tracks: ReadonlySet<Track>): Track[] {
  return [...tracks].sort((a, b) => (a.item ?? -1) - (b.item ?? -1));
}

function isAtCheckpoint(track: Track): boolean {
  if (track.invalid !== undefined || track.reviews.length > 0 || track.doubts.size > 0) return false;
  // A question that no write precedes is a read like any other, and comes first.
  for (const step of track.active) if (step.question !== undefined && !step.afterWrite) return false;
  for (const step of track.ready) if (step.isWrite) return true;
  return false;
}

/** Planning could not count the items, so the limits on what a run may write are judged again with true counts. */
function exceedsBlastRadius(session: Session, assessments: readonly Assessment[]): boolean {
  const { catalog } = session.world;
  const { root, principal } = session.state;
  if (root.plan === undefined || (catalog.limits.blastRadius === undefined && catalog.planConstraints.length === 0)) {
    return false;
  }
  const forward = assessments.filter(({ track }) => !track.isStopping);
  if (forward.length === 0) return false;

  const facts = newFacts();
  for (const [name, { ref }] of heldFacts(root)) if (ref !== undefined) facts[name] = session.vault.get(ref);
  if (root.goalId === undefined) Object.assign(facts, new Literals(facts).byFact().facts);
  const radius = blastRadiusOf(
    session,
    forward.flatMap(({ listed, later }) => [...listed, ...later]),
    true,
  );
  const problem = checkImpact(catalog, root.plan, radius, { facts, principal, now: session.now });
  if (problem === undefined) return false;

  const error = session.error(problem.code, problem.message, { constraintId: problem.constraintId });
  const rules = problem.constraintId === undefined ? [] : [problem.constraintId];
  for (const { step } of forward.flatMap(({ listed }) => listed))
    recordDenial(session, step, { ...error, code: "NO_PLAN" }, { rules });
  for (const { track } of forward) giveUp(session, track, error, { continuing: false });
  return true;
}

/** No track is cleared while any reads again, so that the items of one list reach their batches together. */
function clear(session: Session, going: readonly Assessment[]): void {
  if (refreshItems(session, going)) return;
  const reading = going.filter(({ track, listed, later, skipped }) =>
    refreshStaleReads(session, track, [...listed, ...later, ...skipped.map((step) => ({ step }))]),
  );
  if (reading.length > 0) return;
  for (const { track } of going) {
    session.held.delete(track);
    session.cleared.add(track);
    session.state.dirty.add(track);
  }
}
