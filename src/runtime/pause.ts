import { matchesGlob } from "../catalog/glob.js";
import type { Capability } from "../model/capability.js";
import type { Pause } from "../model/pause.js";
import { sentence } from "../model/text.js";
import { abandon } from "./repair/give-up.js";
import type { Session } from "./session.js";
import { isToolCall } from "./state/run-state.js";
import type { Step } from "./state/step.js";
import { recordDenial } from "./steps/denial.js";

export const PAUSED = "PAUSED";

/** The pause, if any, that stops this run's writes of a capability. */
export function pauseOn(
  { state: { principal }, pauses: known }: Session,
  { id, origin, judgedAs }: Capability,
  pauses = known,
): Pause | undefined {
  return pauses.find(
    ({ capability: glob, requester }) =>
      (requester === undefined || requester === principal.user || requester === principal.via) &&
      (glob === undefined || [id, origin, judgedAs?.id ?? id].some((name) => matchesGlob(glob, name))),
  );
}

export function describePause({ by, reason }: Pause): string {
  return `Writes are paused by ${by}: ${sentence(reason)}`;
}

/**
 * Ends an agent's call that meets a pause, so that nothing which was asked for meanwhile is done later by itself. One
 * that a person has approved, or that has begun to write, waits like any other run. Returns whether it ended.
 */
export function refusesCall(session: Session, write: Step, pause: Pause | undefined): boolean {
  const { state, options } = session;
  if (pause === undefined || !(options.isCall || isToolCall(state)) || state.approvedConfirmations.length > 0)
    return false;
  for (const step of state.steps.values()) if (step.isWrite && step.sendings > 0) return false;
  const error = session.error(PAUSED, describePause(pause), { stepId: write.id });
  recordDenial(session, write, error, { rules: [`pause:${pause.id}`] });
  for (const track of state.openTracks()) abandon(session, track, error, "stop");
  return true;
}
