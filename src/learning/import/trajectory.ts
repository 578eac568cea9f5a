import { isRecord } from "../../model/facts.js";
import type { TaskOutcome } from "../events/event.js";
import { type ContentIds, contentId } from "./entry.js";

/** One task of a tool-calling agent, as evaluation harnesses write it: `{ "calls": [{ "tool", "error" }], "reward" }`. */
type Trajectory = Record<string, unknown> & { calls: unknown[] };

export function isTrajectory(value: unknown): value is Trajectory {
  return isRecord(value) && value.eventType === undefined && Array.isArray(value.calls);
}

function outcomeOf(reward: unknown): TaskOutcome | undefined {
  if (typeof reward !== "number") return undefined;
  if (reward >= 1) return "SUCCESS";
  return reward > 0 ? "PARTIAL_SUCCESS" : "FAILED";
}

/** An event for each call, and a last one with the outcome, so that a task with no call is a task too. */
export function eventsOfTrajectory(trajectory: Trajectory, ids: ContentIds, now: number): unknown[] {
  const { calls, reward, tenantId, userId, ...rest } = trajectory;
  const summary = calls.map((call) => (isRecord(call) ? [call.tool ?? call.name, Boolean(call.error)] : []));
  const labels = Object.entries(rest).filter(([, value]) => typeof value !== "object");
  const correlationId = ids.next(JSON.stringify([labels, String(reward), summary.map(String)]));
  const common = { correlationId, tenantId, userId, timestamp: now };
  const events: unknown[] = calls.map((call, index) => {
    if (!isRecord(call)) return call;
    return {
      ...common,
      eventId: contentId(`${correlationId}:${index}`),
      eventType: call.error ? "EXECUTION_FAILED" : "EXECUTION_SUCCEEDED",
      capabilityId: call.tool ?? call.name,
      durationMs: call.durationMs,
      payload: { untimed: true, error: typeof call.error === "boolean" ? undefined : call.error },
    };
  });
  const payload = { ...Object.fromEntries(labels), untimed: true };
  events.push({
    ...common,
    eventId: correlationId,
    eventType: "RESPONSE_GENERATED",
    outcome: outcomeOf(reward),
    payload,
  });
  return events;
}
