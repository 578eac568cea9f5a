import type { Capability } from "../../model/capability.js";
import type { EventData, FactRefs } from "../../model/events.js";
import type { CallOutcome, Failure } from "../../model/failure.js";
import type { Prepared } from "../../model/receipt.js";
import type { Scope } from "../../policy/expression.js";
import { judgeCondition } from "../../policy/step.js";
import { writtenBy } from "../confirmation/locks.js";
import { settleByCheck } from "../repair/doubt.js";
import { reopenDerived } from "../repair/refresh.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { failStep } from "./fail.js";
import { sameRefs } from "./gather.js";
import type { Allowed } from "./judge.js";
import { readResult } from "./outputs.js";
import { changedByTimeAlone } from "./rereading.js";
import { writesLeftUnchecked } from "./subject.js";

type Completion = Omit<EventData["PLAN_STEP_COMPLETED"], "stepId" | "capabilityId" | "removes">;

/** Takes in how one step's call ended. `jitter` is shared by a batch, so that its items are tried again together. */
export function takeOutcome(session: Session, allowed: Allowed, outcome: CallOutcome, jitter?: number): void {
  const { step, capability } = allowed;
  if (!outcome.ok) {
    failStep(session, step, outcome.failure, { jitter, usage: outcome.usage });
    return;
  }
  if (step.receipt !== undefined) {
    completeStep(session, step, capability, step.receipt.completion);
    return;
  }
  const scope = replyScope(session, allowed, outcome);
  if (capability.poll !== undefined && keepsPolling(session, step, capability.poll, scope)) return;
  // A write may show only now, so what another run has read since its reply may still be out of date.
  if (step.verifies !== undefined || (capability.poll !== undefined && step.afterWrite))
    session.noteWritten(writtenBy(session, step.track));

  const reading = readResult(session, capability, scope);
  if (!reading.ok) {
    const failure = { class: reading.class, message: reading.message, delivery: "unknown", transient: false } as const;
    failStep(session, step, failure, { usage: outcome.usage });
    return;
  }
  if (step.verifies !== undefined && capability.expect === undefined && outcome.result === false) {
    failStep(session, step, {
      class: "BUSINESS_RULE",
      message: "It answered false.",
      delivery: "unknown",
      transient: false,
    });
    return;
  }
  const byTimeAlone = changedByTimeAlone(session, allowed, scope, reading.outputs);
  const unchecked = writesLeftUnchecked(session, allowed, reading.outputs);
  const [firstPageOf] = outcome.hasMore ? [capability.origin] : (allowed.gathered.firstPages?.values() ?? []);
  completeStep(session, step, capability, {
    outputs: reading.outputs,
    leavesUnchecked: unchecked.length > 0 ? unchecked : undefined,
    byTimeAlone: byTimeAlone.length > 0 ? byTimeAlone : undefined,
    firstPageOf: step.isWrite ? undefined : firstPageOf,
    untrusted: isUntrusted(session, allowed, reading.outputs) || undefined,
    usage: outcome.usage,
  });
}

/** The result is read before the write takes effect, so one that cannot be used is a refusal and leaves no doubt. */
export function takeReceipt(session: Session, allowed: Allowed, prepared: Prepared): Failure | undefined {
  const reading = readResult(session, allowed.capability, replyScope(session, allowed, prepared));
  if (!reading.ok) return { class: reading.class, message: reading.message, delivery: "refused", transient: false };
  session.emit("RECEIPT_RECORDED", {
    stepId: allowed.step.id,
    receipt: session.vault.put(prepared.receipt),
    outputs: reading.outputs,
    untrusted: isUntrusted(session, allowed, reading.outputs) || undefined,
  });
  return undefined;
}

function replyScope(
  session: Session,
  { view }: Allowed,
  { result, response }: Pick<Scope, "result" | "response">,
): Scope {
  const { facts, principal } = view.scope;
  return { facts, principal, now: session.now, result, response };
}

function isUntrusted(session: Session, { gathered, capability }: Allowed, outputs: FactRefs): boolean {
  if (gathered.untrusted || capability.untrusted) return true;
  const { facts } = session.world.catalog;
  return facts.size > 0 && outputs.some(([name]) => facts.get(name)?.untrusted === true);
}

export function completeStep(
  session: Session,
  step: Step,
  capability: Capability | undefined,
  completion: Completion,
): void {
  const before = step.reopened === undefined ? undefined : outputRefs(step);
  const removes = capability?.removes.length && step.planned?.reuses === undefined ? capability.removes : undefined;
  session.emit("PLAN_STEP_COMPLETED", { stepId: step.id, capabilityId: step.capabilityId, removes, ...completion });

  if (before !== undefined && !sameRefs(before, completion.outputs)) reopenDerived(session, step);
  if (step.verifies?.doubt) settleByCheck(session, step.verifies, step);
}

export function outputRefs(step: Step): FactRefs {
  return step.outputs.map(({ name, ref }) => (ref === undefined ? [name] : [name, ref]));
}

/** Returns false once the result is final. Otherwise the step sleeps, or has failed. */
function keepsPolling(session: Session, step: Step, poll: NonNullable<Capability["poll"]>, scope: Scope): boolean {
  const waiting = judgeCondition(poll.while, scope);
  if (waiting.truth === "false") return false;

  const endsAt = (step.pollingSince ?? step.startedAt ?? session.now) + poll.forMs;
  if (waiting.truth === "unknown") {
    const message = `\`${poll.while}\` cannot be decided: ${waiting.reason}`;
    failStep(session, step, { class: "VALIDATION_ERROR", message, delivery: "unknown", transient: false });
  } else if (session.now >= endsAt) {
    const message = `\`${poll.while}\` was still true after ${poll.forMs} ms of polling.`;
    failStep(session, step, { class: "TIMEOUT", message, delivery: "unknown", transient: false });
  } else {
    const until = Math.min(session.now + poll.everyMs, endsAt);
    session.emit("PLAN_STEP_DEFERRED", { stepId: step.id, until, reason: "poll" });
  }
  return true;
}
