import { compensationOf } from "../repair/compensate.js";
import { abandon } from "../repair/give-up.js";
import type { Session } from "../session.js";
import type { Cancel } from "./action.js";

export function cancel(session: Session, { by, reason }: Cancel): void {
  const { state } = session;
  if (state.cancelled) return;
  session.emit("CANCEL_REQUESTED", { by, reason: reason ? session.vault.put(reason) : undefined });
  const error = session.error("CANCELLED", `"${by.user}" cancelled the run${reason ? `: ${reason}` : "."}`);

  // Locks and plans that are awaited were for work that will not be done.
  for (const [ticket, outstanding] of session.outstanding) {
    if (outstanding.steps.length === 0) session.drop(ticket);
  }
  for (const track of [state.root, ...(state.items ?? [])]) {
    const hasWritesToUndo = track.applied.some(
      (write) => write.compensation === undefined && compensationOf(session, write),
    );
    const leftByReviewer = track.abandoned?.error.code === "ABANDONED" && track.abandoned.next === "stop";
    if (leftByReviewer || (track.outcome !== undefined && !hasWritesToUndo)) continue;
    abandon(session, track, error, state.revoked ? "stop" : "compensate");
  }
}
