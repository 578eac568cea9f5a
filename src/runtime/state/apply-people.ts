import { isDeepStrictEqual } from "node:util";
import type { ListedWrite, RunEvent } from "../../model/events.js";
import { setInputs } from "./apply-plan.js";
import { setDoubt, setStatus } from "./graph.js";
import { CRASH_LOOP, openReview, questionFingerprint, RESTORED } from "./review.js";
import type { ConfirmationState, RunState } from "./run-state.js";
import type { Step } from "./step.js";

export function confirmationRequested(state: RunState, event: RunEvent<"CONFIRMATION_REQUESTED">): void {
  const isInParts = event.more === true || event.from !== undefined;
  const request = isInParts ? { ...event, more: undefined, writes: [], later: [] } : event;
  const asked = (event.from && state.listing) || { request, steps: [], approvals: [], status: "open" as const };
  for (const { stepId } of event.writes) asked.steps.push(state.step(stepId));
  if (isInParts) addPart(asked.request, event);
  state.lastGate = event.gate;
  state.listing = event.more ? asked : undefined;
  if (event.more) return;
  state.latestConfirmation = asked;
  if (state.amending !== undefined) state.amending.approved = undefined;
}

const SHARED_FIELDS = [
  "pins",
  "grounds",
  "capabilityId",
  "compensation",
  "byReference",
  "confirmations",
  "policies",
  "asking",
] as const;

/** The writes of a list are mostly alike, and share what they can. */
function addPart(whole: ConfirmationState["request"], { writes, later }: ConfirmationState["request"]): void {
  (whole.later as (typeof later)[number][]).push(...later);
  for (const write of writes) {
    const last = whole.writes.at(-1);
    for (const field of last === undefined ? [] : SHARED_FIELDS) {
      const value = last?.[field];
      if (value !== undefined && isDeepStrictEqual(value, write[field])) Reflect.set(write, field, value);
    }
    (whole.writes as ListedWrite[]).push(write);
  }
}

export function confirmationApproved(state: RunState, event: RunEvent<"CONFIRMATION_APPROVED">): void {
  const asked = state.latestConfirmation;
  if (asked === undefined) return;
  asked.approvals.push({ by: event.by, at: event.at, note: event.note });
  if (!event.complete) return;

  asked.status = "approved";
  asked.grant = event.grant;
  const terms = event.gives ?? event.grant;
  if (terms !== undefined) state.grants.set(terms.id, { terms, by: event.by });
  asked.amendment = state.amending?.event;
  state.amending = undefined;
  state.approvedConfirmations.push(asked);
  const { confirmations, risk, at: askedAt, expiresAt } = asked.request;
  for (const [index, write] of asked.request.writes.entries()) {
    const step = asked.steps[index] as Step;
    step.approval = {
      gate: event.gate,
      write,
      confirmations,
      risk,
      askedAt,
      expiresAt,
      frozen: true,
      grant: event.grant,
    };
    step.hasOtherSubject = false;
    state.dirty.add(step.track);
  }
}

export function confirmationVoided(state: RunState, event: RunEvent<"CONFIRMATION_VOIDED">): void {
  if (state.latestConfirmation !== undefined && state.latestConfirmation.status !== "rejected") {
    state.latestConfirmation.status = "voided";
    state.latestConfirmation.voidReason = event.reason;
  }
  state.listing = undefined;
  state.revocations++;
  // Policy may ask nobody about amended values, yet only a person's approval stands behind them.
  const amendment = state.amending?.event ?? unsentAmendment(state);
  state.amending = amendment && { event: amendment, approved: undefined };
  if (event.compensations) state.approvedConfirmations = [];
  for (const step of state.steps.values()) {
    const sent = step.status === "COMPLETED" || step.status === "RUNNING" || step.doubt;
    if (!sent || event.compensations) step.approval = undefined;
  }
}

function unsentAmendment(state: RunState): ConfirmationState["amendment"] {
  const isUnsent = ({ stepId }: ListedWrite): boolean => state.step(stepId).isUnfinished;
  return state.approvedConfirmations.findLast(({ amendment, request }) => amendment && request.writes.some(isUnsent))
    ?.amendment;
}

export function inputAmended(state: RunState, event: RunEvent<"INPUT_AMENDED">): void {
  const { root, latestConfirmation: seen } = state;
  // The rest of the input is still its requester's, and trusted no more than it was.
  setInputs(root, event.inputs, (name) => root.inputs.get(name)?.untrusted === true);
  state.amendments.push(event);
  state.amending = { event, approved: seen && { ...seen, approvals: [{ by: event.by, at: event.at }] } };
}

export function questionAsked(state: RunState, event: RunEvent<"QUESTION_ASKED">): void {
  const step = state.step(event.stepId);
  setStatus(state, step, "WAITING");
  step.question = {
    text: event.question,
    role: event.role,
    schema: event.schema,
    fingerprint: questionFingerprint(state, event),
  };
}

export function reviewRequested(state: RunState, event: RunEvent<"REVIEW_REQUESTED">): void {
  if (event.error.code === RESTORED) {
    state.root.restored = openReview(state, event);
    return;
  }
  if (event.error.code === CRASH_LOOP) {
    state.root.halted = openReview(state, event);
    return;
  }
  const track = state.track(event.item);
  track.reviews = [...track.reviews, openReview(state, event)];
  state.dirty.add(track);
  if (event.error.code !== "VERIFICATION_FAILED" || event.error.stepId === undefined) return;

  const write = state.step(event.error.stepId);
  track.applied = track.applied.filter((other) => other !== write);
  setDoubt(write, true);
  setStatus(state, write, "IN_DOUBT");
}

export function reviewSettled(state: RunState, event: RunEvent<"REVIEW_SETTLED">): void {
  const track = state.track(event.item);
  state.dirty.add(track);
  const { restored, hold } = state.root;
  state.root.restored = undefined;
  state.root.halted = undefined;
  if (event.decision === "abandon") {
    track.reviews = [];
    if (restored !== undefined) for (const step of state.steps.values()) step.unaccounted = step.isUnfinished;
    return;
  }
  if (hold !== undefined) return;
  track.reviews = track.reviews.filter((review) => review.stepId !== event.stepId);
  if (event.decision === "applied") return;

  const step = event.stepId === undefined ? undefined : state.step(event.stepId);
  if (step !== undefined && needsOwnVerdict(step)) {
    step.edit().retriedBy = event.by.user;
    restart(state, step);
    if (step.verifier !== undefined) restart(state, step.verifier);
    return;
  }
  track.excluded = [];
  track.replans = 0;
  track.replansBySlot = new Map();
}

/** Whether a review of this step is about what became of a write, and not about the plan. */
export function needsOwnVerdict(step: Step): boolean {
  return step.doubt || step.compensates !== undefined;
}

function restart(state: RunState, step: Step): void {
  step.edit().attempts = 0;
  setDoubt(step, false);
  setStatus(state, step, "PENDING");
}
