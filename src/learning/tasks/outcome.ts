import type { OperationalEventType, TaskEvent, TaskOutcome } from "../events/event.js";
import type { OperationSnapshot } from "./operations.js";

/** How long a question may stand unanswered, unless it says otherwise. */
const PATIENCE_MS = 30 * 60_000;

export interface Ending {
  outcome: TaskOutcome;
  /** It waits for the user: `UNRESOLVED` until then, and `ABANDONED` from then on. */
  abandonedAt?: number;
}

type Turn = "work" | "question" | "answer" | "cancellation";

const TURNS: Partial<Record<OperationalEventType, Turn>> = {
  EXECUTION_STARTED: "work",
  EXECUTION_SUCCEEDED: "work",
  EXECUTION_FAILED: "work",
  UI_COMMAND_SUCCEEDED: "work",
  UI_COMMAND_FAILED: "work",
  POLICY_DENIED: "work",
  CLARIFICATION_REQUESTED: "question",
  CONFIRMATION_REQUESTED: "question",
  CLARIFICATION_RESOLVED: "answer",
  CONFIRMATION_ACCEPTED: "answer",
  USER_CANCELLATION: "cancellation",
  CONFIRMATION_REJECTED: "cancellation",
};

/** The outcome that the last response states, unless work went on after it. Otherwise the events decide. */
export function endingOf(events: readonly TaskEvent[], operations: readonly OperationSnapshot[]): Ending {
  let last: TaskEvent | undefined;
  let stated: TaskOutcome | undefined;
  for (const event of events) {
    if (TURNS[event.type] !== undefined) {
      last = event;
      stated = undefined;
    }
    if (event.type === "RESPONSE_GENERATED") stated = event.outcome ?? stated;
  }
  if (stated !== undefined) return { outcome: stated };
  if (last === undefined) return { outcome: outcomeOfWork(events, operations) };
  if (TURNS[last.type] === "cancellation") return { outcome: "CANCELLED" };
  if (TURNS[last.type] === "question") {
    return { outcome: "UNRESOLVED", abandonedAt: last.payload.expiresAt ?? last.at + PATIENCE_MS };
  }
  // A run always states its outcome, so this one has not ended.
  return { outcome: last.payload.runId === undefined ? outcomeOfWork(events, operations) : "UNRESOLVED" };
}

function outcomeOfWork(events: readonly TaskEvent[], operations: readonly OperationSnapshot[]): TaskOutcome {
  // The last try at each piece of work is the one that counts.
  const statuses = new Map(operations.map((operation) => [operation.capabilityId, operation.status]));
  let hasKnowledge = false;
  let hasAnswered = false;
  for (const { type, payload, capabilityId = "" } of events) {
    if (type === "UI_COMMAND_SUCCEEDED") statuses.set(`\0${payload.semanticId}`, "SUCCEEDED");
    else if (type === "UI_COMMAND_FAILED") statuses.set(`\0${payload.semanticId}`, "FAILED");
    else if (type === "POLICY_DENIED") statuses.set(`\0denied ${capabilityId}`, "FAILED");
    else if (type === "EXECUTION_SUCCEEDED") statuses.delete(`\0denied ${capabilityId}`);
    else if (type === "KNOWLEDGE_RETRIEVED") hasKnowledge ||= payload.found !== false;
    else if (type === "RESPONSE_GENERATED") hasAnswered ||= hasKnowledge;
  }
  const seen = new Set(statuses.values());
  if (seen.has("FAILED")) return seen.has("SUCCEEDED") ? "PARTIAL_SUCCESS" : "FAILED";
  if (seen.has("STARTED")) return "UNRESOLVED";
  return seen.has("SUCCEEDED") || hasAnswered ? "SUCCESS" : "UNRESOLVED";
}

export function outcomeAt({ outcome, abandonedAt }: Ending, now: number): TaskOutcome {
  return abandonedAt !== undefined && abandonedAt <= now ? "ABANDONED" : outcome;
}
