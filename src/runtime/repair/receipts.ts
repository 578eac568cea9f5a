import type { Call } from "../../model/call.js";
import type { CallOutcome, Failure } from "../../model/failure.js";
import type { Finding } from "../../model/receipt.js";
import type { Input } from "../protocol.js";
import type { Session } from "../session.js";
import type { Receipt, Step } from "../state/step.js";
import { completeStep } from "../steps/complete.js";
import { failStep } from "../steps/fail.js";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 10_000;
/** About an hour of them. They are counted, not timed, so that a Rumo that was itself down still asks. */
const MOST_INQUIRIES = 360;
const INQUIRY_TIMEOUT_MS = 10_000;

/** Asks a write's handler what became of the call that this receipt names. It reads no record, so no policy applies. */
export function inquire(session: Session, write: Step, receipt: Receipt): void {
  const { state, inquiring } = session;
  if (session.suspended || inquiring.has(write) || state.sleeping.has(write)) return;
  const idempotencyKey = write.idempotencyKey ?? "";
  const call: Call = {
    runId: state.runId,
    capabilityId: write.capabilityId,
    mode: "inquiry",
    receipt: session.vault.get(receipt.ref),
    items: [{ stepId: write.id, input: {}, facts: {}, idempotencyKey }],
    idempotencyKey,
    principal: state.principal,
    attempt: receipt.inquiries + 1,
    write: false,
    timeoutMs: INQUIRY_TIMEOUT_MS,
  };
  inquiring.add(write);
  session.ask((ticket) => ({ type: "call", ticket, call }), {
    steps: [],
    write: false,
    answer(input: Input): void {
      inquiring.delete(write);
      const outcome = input.type === "called" ? input.outcomes[0] : undefined;
      if (outcome !== undefined && write.track.outcome === undefined) takeAnswer(session, write, receipt, outcome);
    },
    onDrop: () => inquiring.delete(write),
  });
}

function takeAnswer(session: Session, write: Step, receipt: Receipt, outcome: CallOutcome): void {
  const stepId = write.id;
  if (!outcome.ok && outcome.failure.transient && receipt.inquiries < MOST_INQUIRIES) {
    const until = session.now + Math.min(FIRST_PAUSE_MS * 2 ** receipt.inquiries, LONGEST_PAUSE_MS);
    session.emit("PLAN_STEP_DEFERRED", { stepId, until, reason: "inquiry" });
    return;
  }
  const finding = outcome.ok ? (outcome.result as Finding) : "unknown";
  session.emit("RECEIPT_CHECKED", { stepId, finding });
  if (finding === "applied") {
    // It may have landed well after its call ended, and others may have read the record in between.
    const resources = write.resources.map((ref) => String(session.vault.get(ref)));
    session.noteWritten(resources);
    for (const resource of resources) session.traffic.noteChange(resource, write.track, session.state.position);
    completeStep(session, write, session.capabilityOf(write), { ...receipt.completion, by: "receipt" });
    return;
  }
  const cause = write.error === undefined ? "Its reply was lost" : session.vault.get(write.error.message);
  const failure: Omit<Failure, "class"> = outcome.ok
    ? { message: `${cause}. It was rolled back`, delivery: "refused", transient: true }
    : { message: `${cause}. ${outcome.failure.message}`, delivery: "unknown", transient: false };
  failStep(session, write, { ...failure, class: write.error?.class ?? "SYSTEM_ERROR" }, { crashed: receipt.crashed });
}
