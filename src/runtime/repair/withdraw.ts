import type { Trigger } from "../../model/run.js";
import type { Session } from "../session.js";
import { reach, readsFedBy } from "../state/graph.js";
import type { Step } from "../state/step.js";

/**
 * Withdraws what these reads provided, and all that other reads derived from it. What a write
 * provided always stands. Returns whether anything was withdrawn or stopped.
 */
export function withdraw(session: Session, refuted: Iterable<Step>, reason: Trigger): boolean {
  const affected = [...reach(refuted, readsFedBy)].filter((step) => !step.isWrite && step.verifies === undefined);
  const underWay = affected.filter((step) => step.status === "RUNNING" || step.question !== undefined);
  stopReads(session, underWay);

  const read = affected.filter((step) => step.holds || (step.isUnfinished && step.reopened !== undefined));
  if (read.length > 0) {
    const facts = [...new Set(read.flatMap((step) => step.outputs.map((output) => output.name)))];
    session.emit("FACTS_WITHDRAWN", { stepIds: read.map((step) => step.id), facts, reason });
  }
  return read.length + underWay.length > 0;
}

/** Aborts these steps' reads and questions, and takes them out of the queues for pools. A write in flight is left to end. */
export function stopReads(session: Session, steps: readonly Step[]): void {
  const stopped = new Set(steps.filter((step) => step.status === "RUNNING" || session.traffic.queued.has(step)));
  if (stopped.size > 0) {
    for (const [ticket, outstanding] of session.outstanding) {
      if (!outstanding.write && outstanding.steps.some((step) => stopped.has(step))) session.drop(ticket);
    }
  }
  for (const step of steps) {
    if (step.question !== undefined) session.emit("PLAN_STEP_INTERRUPTED", { stepId: step.id });
  }
}
