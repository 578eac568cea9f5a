import { RumoError } from "../../model/diagnostic.js";
import type { FactRefs, RecordedError } from "../../model/events.js";
import { type Principal, REVIEWER, sameParty } from "../../model/principal.js";
import { rolesAmong } from "../confirmation/approvers.js";
import { factsProvidedBy, lostValue } from "../repair/doubt.js";
import { abandon } from "../repair/give-up.js";
import { reopenDerived } from "../repair/refresh.js";
import { withdraw } from "../repair/withdraw.js";
import type { Session } from "../session.js";
import { needsOwnVerdict } from "../state/apply-people.js";
import { jointFingerprint, type OpenReview } from "../state/review.js";
import { isToolCall, type RunState } from "../state/run-state.js";
import type { Step } from "../state/step.js";
import type { Track } from "../state/track.js";
import { completeStep, outputRefs } from "../steps/complete.js";
import { gather, viewOf, withValues } from "../steps/gather.js";
import { skipCheck } from "../steps/object.js";
import { readResult } from "../steps/outputs.js";
import type { Settle } from "./action.js";
import { forbidden, requirePerson } from "./confirm.js";

interface Settlers {
  roles: string[];
  openToRequester: boolean;
}

export interface Review {
  track: Track;
  error: OpenReview;
  /** The write whose outcome is in question. Absent when the review is about the plan. */
  write: Step | undefined;
}

export function settle(session: Session, action: Settle): void {
  const { by, decision, reason } = action;
  requirePerson(by, "settle a review");
  if (reason.trim() === "")
    throw new RumoError("invalid", "REASON_REQUIRED", "Settling a review takes a reason, for the record.");
  const reviews = reviewsNamed(session, action);
  if (session.state.root.hold !== undefined) {
    settleHold(session, action);
    return;
  }
  // As the handler of a governed tool gives it.
  const result = action.result !== undefined && isToolCall(session.state) ? { value: action.result } : action.result;
  // Everything that can refuse the request comes before the first event.
  const outputs = reviews.map((review) => {
    requireSettler(session.state, review.track, by);
    return decision === "applied" ? outputsIfApplied(session, review, result) : [];
  });

  reviews.forEach(({ track, error, write }, index) => {
    if (!track.reviews.includes(error)) return;
    session.emit("REVIEW_SETTLED", {
      item: track.item,
      stepId: error.stepId,
      decision,
      by,
      reason: session.vault.put(reason),
    });
    if (decision === "abandon") abandonTrack(session, track, action);
    else if (action.replacedBy !== undefined) abandon(session, track, notApplied(session, action), "stop");
    else if (write === undefined) planAgain(session, track);
    else if (decision === "retry") sendAgain(session, write);
    else markApplied(session, write, outputs[index] ?? []);
  });
}

function notApplied(session: Session, { by, replacedBy }: Settle): RecordedError {
  return session.error("NOT_APPLIED", `It was not applied, and "${by.user}" approved run ${replacedBy} in its place.`);
}

/** One decision for the whole run. Nothing is undone: a backup cannot say which writes went later, and undoing may crash too. */
function settleHold(session: Session, { by, decision, reason }: Settle): void {
  const tracks = session.state.openTracks();
  for (const track of tracks) requireSettler(session.state, track, by);
  if (decision === "applied") {
    const message =
      session.state.root.restored === undefined
        ? 'This review is about no one write. Choose "retry" or "abandon".'
        : 'This run comes from a backup. Choose "abandon" if it has sent anything since, and "retry" if it has not.';
    throw new RumoError("invalid", "INVALID_DECISION", message);
  }
  const settled = { decision, by, reason: session.vault.put(reason) };
  if (decision === "retry") {
    session.emit("REVIEW_SETTLED", settled);
    return;
  }
  const error = session.error("ABANDONED", `"${by.user}" abandoned it: ${reason}`);
  for (const track of tracks) {
    session.emit("REVIEW_SETTLED", { item: track.item, ...settled });
    abandon(session, track, error, "stop");
  }
}

export function openReviews(state: RunState): Review[] {
  if (state.root.hold !== undefined) return [{ track: state.root, error: state.root.hold, write: undefined }];
  return state.openTracks().flatMap((track) =>
    track.reviews.map((error): Review => {
      const subject = error.stepId === undefined ? undefined : state.step(error.stepId);
      return { track, error, write: subject !== undefined && needsOwnVerdict(subject) ? subject : undefined };
    }),
  );
}

function reviewsNamed(session: Session, { fingerprint, step, item, all, decision }: Settle): Review[] {
  const { state } = session;
  const open = openReviews(state);
  const named = open.filter(
    ({ track, error }) => (step === undefined || error.stepId === step) && (item === undefined || track.item === item),
  );
  if (fingerprint !== undefined) {
    const meant = all ? named : named.filter(({ error }) => error.fingerprint === fingerprint);
    if (meant.length > 0 && jointFingerprint(meant.map(({ error }) => error)) === fingerprint) return meant;
    if (!open.some(({ error }) => error.fingerprint === fingerprint)) throw staleReview(state.runId);
    const problem = all ? "not of all that are open" : "not of the step or item that was named";
    throw new RumoError("conflict", "STALE_REVIEW", `That fingerprint is of one review, but ${problem}.`);
  }
  if (named.length === 0) {
    const problem = open.length === 0 ? `is ${state.status}, with nothing to review` : "has no such review";
    throw new RumoError("conflict", "NO_REVIEW", `Run ${state.runId} ${problem}.`);
  }
  const oneTrack = named.every((review) => review.track === named[0]?.track);
  if (named.length > 1 && !all && !(decision === "abandon" && oneTrack)) {
    throw new RumoError(
      "invalid",
      "AMBIGUOUS_STEP",
      `${named.length} reviews are open. Name one by its fingerprint, step or item, or settle all alike.`,
    );
  }
  return named;
}

function staleReview(runId: string): RumoError {
  const message = `That review has been settled or replaced, or is another run's, so nothing was changed. Look at run ${runId} again.`;
  return new RumoError("conflict", "STALE_REVIEW", message);
}

/** A reviewer may always. So may those who could have confirmed the writes: the requester only where no role must. */
export function settlersOf(state: RunState, tracks: readonly Track[]): Settlers {
  const asked = tracks
    .flatMap(({ steps }) => steps)
    .flatMap((step) => [...(step.approval?.confirmations ?? []), ...(step.planned?.confirmations ?? [])]);
  const approved = state.approvedConfirmations.flatMap((given) => given.request.confirmations);
  const roles = rolesAmong([...asked, ...approved]);
  return { roles: [...new Set([REVIEWER, ...roles])], openToRequester: roles.length === 0 };
}

/** Throws unless this person may settle the reviews of that track. */
export function requireSettler(state: RunState, track: Track, by: Principal): void {
  const { roles, openToRequester } = settlersOf(state, [track]);
  const holdsRole = roles.some((role) => by.roles.includes(role));
  if (openToRequester ? holdsRole || by.user === state.principal.user : holdsRole && !sameParty(by, state.principal))
    return;

  const holders = `someone with the role ${roles.map((role) => `"${role}"`).join(" or ")}`;
  throw forbidden(
    `Only ${holders}${openToRequester ? ", or the requester," : " who is not the requester"} can settle this.`,
  );
}

function outputsIfApplied(session: Session, { write }: Review, result: unknown): FactRefs {
  if (write === undefined) {
    throw new RumoError(
      "invalid",
      "INVALID_DECISION",
      'This review is about no write that was sent. Choose "retry" or "abandon".',
    );
  }
  const capability = session.capabilityOf(write);
  if (result !== undefined && capability !== undefined) {
    const { scope } = viewOf(session, capability, withValues(session, gather(session, write), write.used));
    const reading = readResult(session, { ...capability, expect: undefined }, { ...scope, result });
    if (!reading.ok) throw new RumoError("invalid", "INVALID_RESULT", `That result cannot be used: ${reading.message}`);
    return reading.outputs;
  }
  const [only, ...others] = factsProvidedBy(session, write);
  // With its capability gone, nothing says how to pick several facts from one result.
  if (result !== undefined && only !== undefined && others.length === 0) return [[only, session.vault.put(result)]];
  // A write that failed its check did answer, and what it answered is kept.
  if (write.outputs.length > 0 && write.error === undefined) return outputRefs(write);
  const outputs: FactRefs = factsProvidedBy(session, write).map((name) => [name]);
  const lost = lostValue(session, write, outputs);
  if (lost !== undefined) {
    throw new RumoError(
      "invalid",
      "RESULT_REQUIRED",
      `A later step needs "${lost}". Give the result that "${write.capabilityId}" had.`,
    );
  }
  return outputs;
}

function markApplied(session: Session, write: Step, outputs: FactRefs): void {
  completeStep(session, write, session.capabilityOf(write), { outputs, by: "review" });
  skipCheck(session, write);
}

function sendAgain(session: Session, write: Step): void {
  const { track, sources } = write;
  reopenDerived(session, write);
  // While it counted as applied, no replan replaced a read of its that had fallen.
  const hasLostRead = sources.some(({ step }) => step?.status === "WITHDRAWN" || step?.status === "FAILED");
  if (hasLostRead && !track.isStopping) session.emit("PLAN_INVALIDATED", { item: track.item, reason: "BRANCH" });
}

function planAgain(session: Session, track: Track): void {
  if (track.isStopping) return;
  withdraw(
    session,
    track.steps.filter((step) => !step.isWrite && step.completedBy !== "answer"),
    "USER_CORRECTION",
  );
  // A person's own retry is no repair, so it is not counted against the limits.
  session.emit("PLAN_INVALIDATED", { item: track.item, reason: "BRANCH" });
}

/** Nothing is undone around a write in doubt, or after an undoing has failed. */
function abandonTrack(session: Session, track: Track, { by, reason }: Settle): void {
  const error = session.error("ABANDONED", `"${by.user}" abandoned it: ${reason}`);
  const undoes = track.onFailure === "compensate" && track.doubts.size === 0 && track.abandoned === undefined;
  abandon(session, track, error, undoes ? "compensate" : "stop");
}
