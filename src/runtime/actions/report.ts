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

/**
 * Takes in, from the program that made it, the outcome of a write that was handed out. A success is taken however late
 * it comes, since it can only keep the write from being made again. A refusal frees the call, so it must be in time.
 */
export function report(session: Session, action: Report): void {
  const { state } = session;
  const { outcome, attempt = 1 } = action;
  const tool = toolOf(state);
  const write = state.root.steps.findLast(({ capabilityId, sendings }) => capabilityId === tool && sendings > 0);
  if (write?.status === "PENDING" && outcome.ok) {
    complete(session, write, outcome.result);
    return;
  }
  if (write === undefined || !(write.status === "RUNNING" || write.doubt))
    throw new RumoError("conflict", "NO_OUTCOME_AWAITED", `Run ${state.runId} is not waiting for an outcome.`);
  if (!outcome.ok && attempt !== write.sendings) {
    const message = `This write is at attempt ${write.sendings}, and takes no error of another. Send the \`attempt\` that \`PROCEED\` gave.`;
    throw new RumoError("conflict", "STALE_OUTCOME", message);
  }
  if (write.status === "RUNNING") answerCall(session, outcome);
  else settleDoubt(session, write, action);
}

function answerCall(session: Session, outcome: CallOutcome): void {
  for (const [ticket, outstanding] of [...session.outstanding].filter(([, each]) => each.write)) {
    session.outstanding.delete(ticket);
    session.drop(ticket);
    outstanding.answer({ type: "called", ticket, outcomes: [outcome] });
  }
}

/** The process that handed it out has stopped, or its time is up. */
function settleDoubt(session: Session, write: Step, { by, outcome }: Report): void {
  const isInTime = session.now <= (write.startedAt ?? 0) + (session.capabilityOf(write)?.timeoutMs ?? 0);
  // An error that was reported has details, and the doubt that it left is a person's to settle, as a failed check's is.
  const isUnanswered = write.error !== undefined && write.error.details === undefined;
  if (!isUnanswered || !(outcome.ok || isInTime) || session.state.root.restored !== undefined) {
    const message = `The write of run ${session.state.runId} is already in doubt, so only a person can settle it.`;
    throw new RumoError("conflict", "WRITE_IN_DOUBT", message);
  }
  if (write.verifier?.status === "RUNNING")
    throw new RumoError("unavailable", "RUN_BUSY", "The write is being checked. Report it again in a moment.");
  if (!outcome.ok && outcome.failure.delivery !== "refused") return;

  reviewWrite(session, write, "its caller then reported the outcome.");
  const settled = { stepId: write.id, by, reason: session.vault.put("Its caller reported the outcome.") };
  session.emit("REVIEW_SETTLED", { ...settled, decision: outcome.ok ? "applied" : "retry" });
  if (outcome.ok) complete(session, write, outcome.result);
  else abandon(session, write.track, session.error(outcome.failure.class, outcome.failure.message), "stop");
}

function complete(session: Session, write: Step, result: unknown): void {
  const outputs = [[TOOL_RESULT_FACT, session.vault.put(result)]] as const;
  completeStep(session, write, session.capabilityOf(write), { outputs, by: "review" });
  // A check that has already failed may only have come too soon.
  if (write.verifier?.status === "FAILED") skipCheck(session, write);
}
