import type { Resolution, TaskEvent } from "../events/event.js";

const EXPENSE: Readonly<Record<Resolution, number>> = { deterministic: 0, retrieval: 1, llm: 2 };

function resolutionShownBy({ type, payload }: TaskEvent): Resolution | undefined {
  if (payload.resolution === "llm" || (payload.modelCalls ?? 0) > 0) return "llm";
  if (type === "KNOWLEDGE_RETRIEVED") return "retrieval";
  return payload.resolution ?? (type === "INTENT_RESOLVED" ? "deterministic" : undefined);
}

/** A turn runs from one message to the next, and is named for the dearest means that it used. */
export function turnsOf(events: readonly TaskEvent[]): Record<Resolution, number> {
  const turns = { deterministic: 0, retrieval: 0, llm: 0 };
  let current: Resolution | undefined;
  for (const event of events) {
    if (event.type === "MESSAGE_RECEIVED") {
      if (current !== undefined) turns[current] += 1;
      current = "deterministic";
    }
    const shown = resolutionShownBy(event);
    if (shown !== undefined && (current === undefined || EXPENSE[shown] > EXPENSE[current])) current = shown;
  }
  if (current !== undefined) turns[current] += 1;
  return turns;
}
