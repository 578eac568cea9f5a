import { sha256 } from "../../model/digest.js";
import type { RecordedError, RunEvent } from "../../model/events.js";
import type { RunState } from "./run-state.js";

/** The code of the review that holds a whole run of a backup. */
export const RESTORED = "RESTORED_FROM_BACKUP";

/** The code of the review that holds a whole run because its processes die. */
export const CRASH_LOOP = "CRASH_LOOP";

/** A question that waits for a person. If it is asked again later, that is another review, with another fingerprint. */
export interface OpenReview extends RecordedError {
  fingerprint: string;
  at: number;
}

/** The fingerprint comes from the request's place in the journal, so it is stored nowhere and every run has one. */
export function openReview(state: RunState, { at, error }: RunEvent<"REVIEW_REQUESTED">): OpenReview {
  const parts = ["review", state.principal.tenant, state.runId, state.position, at, error.message];
  return { ...error, fingerprint: fingerprintOf(parts), at };
}

/** Like a review's, it comes from the event's place in the journal. */
export function questionFingerprint(state: RunState, { at, question }: RunEvent<"QUESTION_ASKED">): string {
  return fingerprintOf(["question", state.principal.tenant, state.runId, state.position, at, question]);
}

/** Names exactly these reviews, in any order. That of one alone is its own. */
export function jointFingerprint(reviews: readonly { fingerprint: string }[]): string {
  const fingerprints = reviews.map(({ fingerprint }) => fingerprint).sort();
  return fingerprints.length === 1 ? (fingerprints[0] as string) : fingerprintOf(fingerprints);
}

function fingerprintOf(parts: readonly unknown[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 32);
}
