import type { RunEvent } from "../../model/events.js";
import type { Command } from "../../runtime/protocol.js";
import { isToolCall, type RunState } from "../../runtime/state/run-state.js";

/** Whether this event says what became of a write. Until it is on disk, a crash would leave that write in doubt. */
export function settlesWrite(state: RunState, event: RunEvent): boolean {
  const ends = event.type === "PLAN_STEP_COMPLETED" || event.type === "PLAN_STEP_FAILED";
  return ends && state.step(event.stepId).isWrite;
}

/** A lost read is only made again, so the reads of a long list share their commits. */
export function mayBeSavedLater(state: RunState, event: RunEvent): boolean {
  if (event.type === "PLAN_STEP_STARTED") return true;
  // So a quick call of a tool that reads costs one commit, when it ends.
  if (event.type === "RUN_CREATED" || event.type === "PLAN_STARTED")
    return isToolCall(state) && !state.root.steps.some((step) => step.isWrite);
  if (event.type !== "PLAN_STEP_COMPLETED") return false;
  const step = state.step(event.stepId);
  return !step.isWrite && step.track.item !== undefined;
}

/** A check need not wait for its write's outcome to be saved: after a crash it would be what decides. */
export function isCheck(state: RunState, { call }: Extract<Command, { type: "call" }>): boolean {
  return call.items.every((item) => state.step(item.stepId).verifies !== undefined);
}
