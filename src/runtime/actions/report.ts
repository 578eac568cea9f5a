import { RumoError } from "../../model/diagnostic.js";
import type { CallOutcome } from "../../model/failure.js";
import { TOOL_RESULT_FACT } from "../../model/tool-call.js";
import { reviewWrite } from "../repair/doubt.js";
import { abandon } from "../repair/give-up.js";
import type { Session } from "../session.js";
import { toolOf } from "../state/run-state.js";
import type { Step } from "../state/step.js";
import { completeStep } from "../steps/complete.js";
import { skipCheck } from "../steps/object.js";
import type { Report } from "./action.js";

/** Takes in, from the program that made it, the outcome of a write that was handed out. */
export function report(session: Session, action: Report): void {
  const { state } = session;
  const tool = toolOf(state);
  const write = state.root.steps.find(
    (step) => step.capabilityId === tool && (step.status === "RUNNING" || step.doubt),
  );
  if (write === undefined)
    throw new RumoError("conflict", "NO_OUTCOME_AWAITED", `Run ${state.runId} is not waiting for an outcome.`);
  // A late refusal of an earlier sending would free the call while this one is still under way.
  const { attempt = action.outcome.ok ? write.calls : 1 } = action;
  if (attempt !== write.calls) {
    const message = `This write has been made again, so only the outcome of attempt ${write.calls} is taken. Send the \`attempt\` that \`PROCEED\` gave.`;
    throw new RumoError("conflict", "STALE_OUTCOME", message);
  }
  if (write.status === "RUNNING") answerCall(session, action.outcome);
  else settleAfterStop(session, write, action);
}

function answerCall(session: Session, outcome: CallOutcome): void {
  for (const [ticket, outstanding] of [...session.outstanding].filter(([, each]) => each.write)) {
    session.outstanding.delete(ticket);
    session.drop(ticket);
    outstanding.answer({ type: "called", ticket, outcomes: [outcome] });
  }
}

/** The process that handed it out has stopped. That is no reason for a person to look, while its caller is in time. */
function settleAfterStop(session: Session, write: Step, { by, outcome }: Report): void {
  const capability = session.capabilityOf(write);
  const isInTime = session.now <= (write.startedAt ?? 0) + (capability?.timeoutMs ?? 0);
  // An error that was reported has details, and the doubt that it left is a person's to settle.
  if (!isInTime || write.error?.details !== undefined || session.state.root.restored !== undefined) {
    const message = `The write of run ${session.state.runId} is already in doubt, so only a person can settle it.`;
    throw new RumoError("conflict", "WRITE_IN_DOUBT", message);
  }
  if (write.verifier?.status === "RUNNING")
    throw new RumoError("unavailable", "RUN_BUSY", "The write is being checked. Report it again in a moment.");
  if (!outcome.ok && outcome.failure.delivery !== "refused") return;

  reviewWrite(session, write, "its caller then reported the outcome.");
  const settled = { stepId: write.id, by, reason: session.vault.put("Its caller reported the outcome in time.") };
  session.emit("REVIEW_SETTLED", { ...settled, decision: outcome.ok ? "applied" : "retry" });
  if (!outcome.ok) {
    abandon(session, write.track, session.error(outcome.failure.class, outcome.failure.message), "stop");
    return;
  }
  completeStep(session, write, capability, {
    outputs: [[TOOL_RESULT_FACT, session.vault.put(outcome.result)]],
    by: "review",
  });
  // A check that has already failed may only have come too soon.
  if (write.verifier?.status === "FAILED") skipCheck(session, write);
}
