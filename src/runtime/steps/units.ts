import type { Capability } from "../../model/capability.js";
import type { Ticket } from "../protocol.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { concurrencyUnits } from "./spending.js";

/**
 * Sets steps aside until their call's pool units arrive, and returns false if it needs none.
 * The units come before a write's intent, so that a crash in the queue leaves no doubt.
 */
export function withUnits(
  session: Session,
  capability: Capability,
  steps: readonly Step[],
  onArrival: (units: Ticket) => void,
  callsAtOnce = 1,
): boolean {
  const units = concurrencyUnits(session, capability, callsAtOnce);
  if (units === undefined) return false;

  for (const step of steps) session.traffic.queued.add(step);
  const ticket: Ticket = session.ask((asked) => ({ type: "takeUnits", ticket: asked, units }), {
    steps,
    write: false,
    answer(): void {
      dequeue(session, steps);
      onArrival(ticket);
    },
    onDrop: () => dequeue(session, steps),
  });
  return true;
}

export function dequeue(session: Session, steps: readonly Step[]): void {
  for (const step of steps) {
    session.traffic.queued.delete(step);
    session.traffic.unbook(step);
    session.state.dirty.add(step.track);
  }
}
