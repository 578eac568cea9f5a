import { decideBranches } from "./branches.js";
import { expandItems } from "./items/expand.js";
import { compensateNext } from "./repair/compensate.js";
import { reviewWrite } from "./repair/doubt.js";
import { dropRest } from "./repair/give-up.js";
import { inquire } from "./repair/receipts.js";
import { requestReplan } from "./repair/replan.js";
import { reviewStrandedChecks } from "./repair/stranded-checks.js";
import type { Session } from "./session.js";
import type { Step } from "./state/step.js";
import type { Track, TrackOutcome } from "./state/track.js";
import { failUnsent } from "./steps/fail.js";
import { gatherSources } from "./steps/gather.js";
import { tryToStart } from "./steps/start.js";
import { recordDeniedCall } from "./steps/unjudged.js";

/** Does all that one track can do now. */
export function advanceTrack(session: Session, track: Track): void {
  if (track.outcome !== undefined) return;
  if (track.doubts.size > 0) resolveDoubts(session, track);
  if (track.isStopping && track.unfinished > 0) dropRest(session, track);

  const onCourse = track.invalid === undefined && track.reviews.length === 0 && !track.isStopping;
  const undecided = onCourse ? decideBranches(session, track) : undefined;
  if (track.invalid !== undefined && track.abandoned !== undefined) {
    // Past replanning, a side that is not taken cannot be swapped for another.
    session.emit("PLAN_ABANDONED", { item: track.item, error: track.abandoned.error, next: "stop" });
    return;
  }
  for (const step of inScheduleOrder(track.ready)) {
    if (!undecided?.length || !providesAny(session, step, undecided)) tryToStart(session, step);
  }
  if (track.invalid !== undefined) requestReplan(session, track, track.invalid);
  else if (isSpent(track) && (track.unfinished === 0 || !reviewStrandedChecks(session, track)))
    conclude(session, track);
}

function inScheduleOrder(ready: ReadonlySet<Step>): Step[] {
  const steps = [...ready];
  return steps.length > 1 ? steps.sort((a, b) => (a.planned?.startMs ?? 0) - (b.planned?.startMs ?? 0)) : steps;
}

function providesAny(session: Session, step: Step, facts: readonly string[]): boolean {
  return step.isWrite && session.capabilityOf(step)?.provides.some((name) => facts.includes(name)) === true;
}

/** A write in doubt is settled by its receipt, or sent again if that is safe. Otherwise its check decides, or a person. */
function resolveDoubts(session: Session, track: Track): void {
  for (const write of track.doubts) {
    if (write.status === "RUNNING" || track.reviews.some((review) => review.stepId === write.id)) continue;
    if (write.status === "IN_DOUBT" && isLeftAsItIs(track)) continue;
    if (write.receipt !== undefined) {
      inquire(session, write, write.receipt);
      continue;
    }
    if (write.status !== "IN_DOUBT") {
      const unwanted = track.isStopping && write.compensates === undefined;
      if (unwanted) failUnsent(session, write, "SYSTEM_ERROR", "The run stopped before it could be sent again.");
      continue;
    }
    const { verifier } = write;
    if (session.capabilityOf(write)?.run?.kind === "worker") {
      // A check that passes would not show that the worker kept its contract.
      reviewWrite(session, write, "only a person can accept or undo what a failed worker left in its folder.");
    } else if (verifier === undefined || !verifier.isUnfinished) {
      reviewWrite(session, write, "it has no check that could tell.");
    } else if (verifier.status === "PENDING" && verifier.dependsOn.every((other) => other === write || other.isDone)) {
      tryToStart(session, verifier);
    }
  }
}

/** Nothing is left to run. A write in doubt counts only until a person has abandoned it. */
function isSpent(track: Track): boolean {
  if (track.reviews.length > 0) return false;
  return track.doubts.size > 0 && isLeftAsItIs(track) ? track.active.size === 0 : track.unfinished === 0;
}

/** A person has abandoned it, and nothing is to be undone. */
function isLeftAsItIs({ abandoned }: Track): boolean {
  return abandoned?.next === "stop" && abandoned.error.code === "ABANDONED";
}

function conclude(session: Session, track: Track): void {
  const { state } = session;
  if (track.item === undefined) {
    if (track.abandoned === undefined && track.plan?.each !== undefined && state.items === undefined) {
      expandItems(session);
      return;
    }
    if (state.openItems.size > 0) return;
  }
  if (track.abandoned?.next === "compensate" && !itemsStandOn(session, track) && compensateNext(session, track)) return;
  if (track.item !== undefined) session.emit("ITEM_ENDED", { item: track.item, outcome: outcomeOf(session, track) });
  else endRun(session);
}

/** What the run wrote before it found its items is not undone while an item's writes remain. */
function itemsStandOn(session: Session, track: Track): boolean {
  if (track.item !== undefined) return false;
  const remains = (item: Track): boolean =>
    item.doubts.size > 0 || item.applied.some((write) => !write.compensation?.holds);
  return session.state.items?.some(remains) === true;
}

const CANCELLING = new Set(["CANCELLED", "CONFIRMATION_REJECTED"]);

function outcomeOf(session: Session, { abandoned, refusal, goalId }: Track): TrackOutcome {
  if (abandoned === undefined) return "completed";
  if (CANCELLING.has(abandoned.error.code)) return "cancelled";
  const diverted = goalId !== session.state.root.plan?.each?.item.goalId;
  return refusal !== undefined && !diverted ? "refused" : "failed";
}

function endRun(session: Session): void {
  const { root, items = [], cancelled } = session.state;
  root.outcome = root.abandoned === undefined ? "completed" : "failed";
  if ((session.state.openConfirmation ?? session.state.listing) !== undefined)
    session.emit("CONFIRMATION_VOIDED", { reason: "The run has ended." });

  if (root.abandoned !== undefined) {
    const { error } = root.abandoned;
    const isCancelled = cancelled || CANCELLING.has(error.code);
    if (!isCancelled) recordDeniedCall(session, error);
    session.emit(isCancelled ? "RUN_CANCELLED" : "RUN_FAILED", { error });
    return;
  }
  const failed = items.filter((item) => item.outcome === "failed" || item.outcome === "cancelled");
  const first = failed[0]?.abandoned?.error;
  if (first === undefined) {
    session.emit("PLAN_COMPLETED", { outputs: gatherSources(session, root, root.outputs).refs });
    return;
  }
  const message = `${failed.length} of ${items.length} items failed. The first: ${session.vault.get(first.message)}`;
  const sameCause = failed.every((item) => item.abandoned?.error.message === first.message);
  const code = sameCause && failed.length > 1 ? first.code : "ITEMS_FAILED";
  session.emit("RUN_FAILED", { error: session.error(code, message, { constraintId: first.constraintId }) });
}
