import type { OperationalEventType, TaskEvent } from "../events/event.js";
import type { Task } from "../tasks/read.js";
import type { TaskRecord } from "../tasks/record.js";
import { firstText, NAMES, textIn } from "./fields.js";
import { phraseOf } from "./phrases.js";

/** A task, with what most detectors ask of it worked out once. */
export interface TaskView {
  record: TaskRecord;
  events: readonly TaskEvent[];
  of(...types: OperationalEventType[]): TaskEvent[];
  /** The request as written, and as it compares with others. */
  message: string | undefined;
  phrase: string | undefined;
  /** What it turned out to mean. */
  intent: string | undefined;
  screen: string | undefined;
  /** It was ambiguous, or needed a clarification or a correction. */
  misunderstood: boolean;
  complained: boolean;
}

export function viewOf({ record, events }: Task): TaskView {
  const of = (...types: OperationalEventType[]): TaskEvent[] => events.filter(({ type }) => types.includes(type));
  const message =
    firstText(of("MESSAGE_RECEIVED"), NAMES.message) ??
    firstText(of("INTENT_AMBIGUOUS", "INTENT_RESOLVED"), NAMES.message);
  const complained = record.feedback.some(({ kind }) => kind === "complaint");
  const wasAmbiguous = of("INTENT_AMBIGUOUS", "REFERENCE_AMBIGUOUS").length > 0;
  return {
    record,
    events,
    of,
    message,
    phrase: phraseOf(firstText(of("INTENT_RESOLVED", "INTENT_AMBIGUOUS"), ["phrase"]) ?? message),
    intent: intentIn(events),
    screen: firstText(events, NAMES.screen),
    misunderstood: wasAmbiguous || complained || record.clarificationCount + record.correctionCount > 0,
    complained,
  };
}

/** What was understood before a correction is known to be wrong, so only what follows one counts. */
export function intentIn(events: readonly TaskEvent[]): string | undefined {
  const correctedAt = events.findLastIndex(({ type }) => type === "USER_CORRECTION");
  const after = events.slice(correctedAt + 1);
  const resolved = after.findLast(({ type }) => type === "INTENT_RESOLVED" || type === "CLARIFICATION_RESOLVED");
  return (
    resolved?.intentId ??
    resolved?.capabilityId ??
    textIn(resolved, NAMES.intent) ??
    after.findLast(({ intentId }) => intentId !== undefined)?.intentId ??
    after.findLast(({ type }) => type === "EXECUTION_SUCCEEDED")?.capabilityId ??
    textIn(events[correctedAt], NAMES.intent)
  );
}
