import { isRecord } from "../model/facts.js";
import { type CallOutcome, type Failure, isProxyStatus } from "../model/failure.js";
import { stringifyJson } from "../model/json.js";
import type { Attempt } from "./attempt.js";
import { CallError, unusable } from "./call-error.js";
import { describeThrown, errorStatusOf, statusFailure, thrownFailure } from "./classify.js";
import { fieldsOfThrown, refusedIf } from "./refusal.js";
import { type Scrubber, shorten } from "./scrub.js";

/** One outcome for each item, from what the handler answered. Never throws. */
export function answeredOutcomes(attempt: Attempt, result: unknown): CallOutcome[] {
  if (attempt.call.mode !== "batch") return [withUsage(attempt, success(attempt, result), 0)];
  try {
    return batchOutcomes(attempt, result);
  } catch (error) {
    const cause = error instanceof CallError ? error : unusable("The batch reply could not be read");
    return failedOutcomes(attempt, cause);
  }
}

/** The same failure for every item. Never throws. */
export function failedOutcomes(attempt: Attempt, error: unknown): CallOutcome[] {
  let failure: Failure;
  try {
    failure = failureOf(attempt, error);
    const scrub = error instanceof CallError && error.isConcealed ? shorten : attempt.scrubber();
    failure = { ...failure, message: scrub(failure.message) };
  } catch {
    failure = unexpected(attempt, "The call failed with an error that could not be read");
  }
  return attempt.call.items.map((_, index) => withUsage(attempt, { ok: false, failure }, index));
}

function failureOf(attempt: Attempt, error: unknown): Failure {
  const { refusedWhen } = attempt.capability;
  if (error instanceof CallError) {
    const { failure } = error;
    // Only an answer can say that nothing was done. A time-out or a lost connection is none.
    if (failure.delivery !== "errored") return failure;
    return refusedIf(refusedWhen, failure, {
      ...attempt.scope(),
      error: { message: failure.message, status: failure.status },
    });
  }
  if (!attempt.inUserCode) return unexpected(attempt, describeThrown(error));
  const failure = thrownFailure(error);
  return refusedWhen === undefined
    ? failure
    : refusedIf(refusedWhen, failure, { ...attempt.scope(), error: fieldsOfThrown(error, failure) });
}

function unexpected(attempt: Attempt, message: string): Failure {
  return { class: "SYSTEM_ERROR", message, delivery: attempt.sent ? "unknown" : "unsent", transient: false };
}

function success({ response, hasMore }: Attempt, result: unknown): CallOutcome {
  if (hasMore) return { ok: true, result, response, hasMore };
  return response === undefined ? { ok: true, result } : { ok: true, result, response };
}

/** A call's usage is counted once, on its first item. */
function withUsage({ usage }: Attempt, outcome: CallOutcome, index: number): CallOutcome {
  return usage === undefined || index > 0 ? outcome : { ...outcome, usage };
}

function batchOutcomes(attempt: Attempt, entries: unknown): CallOutcome[] {
  const expected = attempt.call.items.length;
  if (!Array.isArray(entries)) throw unusable(`The reply to a batch of ${expected} is not a list`);
  if (entries.length !== expected) {
    throw unusable(`The reply to a batch of ${expected} is a list of ${entries.length}, so no item's outcome is known`);
  }
  let scrub: Scrubber | undefined;
  return Array.from(entries, (entry, index) => {
    const failure = entryFailure(entry, attempt.call.write);
    if (failure === undefined) return withUsage(attempt, success(attempt, entry), index);
    scrub ??= attempt.scrubber();
    return withUsage(attempt, { ok: false, failure: { ...failure, message: scrub(failure.message) } }, index);
  });
}

function entryFailure(entry: unknown, write: boolean): Failure | undefined {
  if (entry instanceof Error) return thrownFailure(entry);
  if (!isRecord(entry)) return undefined;
  const { error } = entry;
  const status = errorStatusOf(entry, error);
  // Many APIs write "no error" as false or "". Reading that as a refusal would hide an applied write.
  if (error === undefined || error === null || error === false || error === "") {
    if (!write || status === undefined) return undefined;
    // The status may be the item's outcome, or a field of the record that was written.
    return { ...statusFailure(status, `Its entry in the reply has the status ${status}`), delivery: "unknown" };
  }
  // A caught exception says no more here than it would have if thrown.
  if (error instanceof Error && !isProxyStatus(status)) return thrownFailure(error);

  const message = entryMessage(error);
  if (status !== undefined) return statusFailure(status, message);
  return { class: "BUSINESS_RULE", message, delivery: "refused", transient: false };
}

function entryMessage(error: unknown): string {
  if (typeof error === "string") return error;
  return isRecord(error) && typeof error.message === "string" ? error.message : stringifyJson(error);
}
