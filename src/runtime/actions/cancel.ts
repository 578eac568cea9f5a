import { RumoError } from "../../model/diagnostic.js";
import { stopAll } from "../items/stop.js";
import type { Session } from "../session.js";
import type { RunState } from "../state/run-state.js";
import type { Cancel } from "./action.js";

export function cancel(session: Session, { by, reason, appliedWrites }: Cancel): void {
  const { state } = session;
  if (state.cancelled) return;
  if (appliedWrites !== undefined) requireNoMoreWrites(state, appliedWrites);
  session.emit("CANCEL_REQUESTED", { by, reason: reason ? session.vault.put(reason) : undefined });
  const error = session.error("CANCELLED", `"${by.user}" cancelled the run${reason ? `: ${reason}` : "."}`);

  // Locks and plans that are awaited were for work that will not be done.
  for (const [ticket, outstanding] of session.outstanding) {
    if (outstanding.steps.length === 0) session.drop(ticket);
  }
  stopAll(session, { cause: "cancel", error });
}

/** Cancelling undoes writes. One who meant to withdraw a request must not undo what was approved meanwhile. */
function requireNoMoreWrites({ runId, steps }: RunState, seen: number): void {
  const standing = [...steps.values()].filter((step) => {
    if (!step.isWrite || step.compensates || step.compensation?.holds || step.doubt || step.unaccounted) return false;
    return step.status === "COMPLETED" || step.status === "RUNNING" || step.partial;
  });
  if (standing.length <= seen) return;
  const message = `Run ${runId} has written since you looked at it, and cancelling would undo that, so nothing was changed. Look at it again.`;
  throw new RumoError("conflict", "RUN_CHANGED", message);
}
