import type { RunEvent } from "../../model/events.js";
import type { RunState } from "../state/run-state.js";
import type { Step } from "../state/step.js";

/** Whether a write is in its totals: it is in flight, in doubt, or applied and not undone. */
export function isCounted({ counted, status, doubt, partial, compensation }: Step): boolean {
  if (counted === undefined) return false;
  return status === "RUNNING" || doubt || ((status === "COMPLETED" || partial) && !hasUndone(compensation));
}

/** The date that a write has in its totals, which is that of its last sending. Nothing if it is not in them. */
export function countedFrom(write: Step): number | undefined {
  if (!isCounted(write)) return undefined;
  return write.status === "RUNNING" ? write.startedAt : write.counted?.at;
}

/** Its check may yet show that it did nothing, and by then another write could have taken the room. */
function hasUndone(compensation: Step | undefined): boolean {
  return compensation?.holds === true && (compensation.verifier?.holds ?? true);
}

const NO_WRITES: readonly Step[] = [];

/** The writes that this event may put into their totals, or take out. */
export function writesTouchedBy({ steps }: RunState, event: RunEvent): readonly Step[] {
  const stepId = event.type === "REVIEW_REQUESTED" ? event.error.stepId : "stepId" in event && event.stepId;
  const step = stepId ? steps.get(stepId) : undefined;
  if (step?.verifies?.compensates !== undefined) return [step.verifies.compensates];
  if (step === undefined || !step.isWrite) return NO_WRITES;
  return step.compensates === undefined ? [step] : [step, step.compensates];
}
