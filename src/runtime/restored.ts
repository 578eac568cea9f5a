import type { EventData, EventType, RunEvent } from "../model/events.js";
import { applyEvent } from "./state/apply.js";
import { RESTORED } from "./state/review.js";
import type { RunState } from "./state/run-state.js";
import type { Vault } from "./vault.js";

const WHY =
  "This run was unfinished when its store was backed up or copied, and this copy does not know what it did afterwards. " +
  "Look in the systems that it writes to. " +
  'Settle it with "retry" if it has sent and undone nothing since, and nobody has cancelled or rejected it: it goes on from here, and asks for approvals again. ' +
  'Otherwise choose "abandon": it ends, and sends and undoes nothing more.';

/**
 * The events that hold a run of a backup for review. They need no catalog. Whatever the run was doing or awaiting,
 * it may since have been approved, sent its writes or undone them.
 */
export function holdRestored(state: RunState, vault: Vault, at: number): RunEvent[] {
  const events: RunEvent[] = [];
  const emit = <Type extends EventType>(type: Type, data: EventData[Type]): void => {
    const event = { type, at, ...data } as RunEvent;
    applyEvent(state, event);
    events.push(event);
  };
  emit("RUN_RESUMED", {});
  for (const { id: stepId, capabilityId, isWrite, status, doubt } of state.steps.values()) {
    if (!isWrite && status === "RUNNING") emit("PLAN_STEP_INTERRUPTED", { stepId });
    if (!isWrite || !(status === "RUNNING" || (doubt && status !== "IN_DOUBT"))) continue;
    const message = vault.put("A backup was taken while it was being sent");
    const failure = { class: "SYSTEM_ERROR", message, delivery: "unknown", inDoubt: true, crashed: true } as const;
    emit("PLAN_STEP_FAILED", { stepId, capabilityId, ...failure });
  }
  if (state.openConfirmation !== undefined || state.approvedConfirmations.length > 0) {
    emit("CONFIRMATION_VOIDED", { reason: "The run was restored from a backup." });
  }
  emit("REVIEW_REQUESTED", { error: { code: RESTORED, message: vault.put(WHY) } });
  emit("RUN_WAITING", { status: "REQUIRES_REVIEW" });
  return events;
}
