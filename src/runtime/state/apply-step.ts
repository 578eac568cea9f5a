import type { RunEvent } from "../../model/events.js";
import type { Usage } from "../../model/failure.js";
import { addStep, appended, putToSleep, releaseWaiters, setDoubt, setStatus, wire } from "./graph.js";
import { noteSending, noteUnanswered, noteUnsent } from "./key-age.js";
import type { RunState } from "./run-state.js";
import { type FactInstance, type Source, Step } from "./step.js";
import { NONE } from "./step-record.js";

export function addUsage(state: RunState, usage: Usage | undefined): void {
  if (usage === undefined) return;
  state.usage ??= {};
  for (const key of ["modelCalls", "inputTokens", "outputTokens", "cost"] as const) {
    if (usage[key] !== undefined) state.usage[key] = (state.usage[key] ?? 0) + usage[key];
  }
}

export function stepStarted(state: RunState, event: RunEvent<"PLAN_STEP_STARTED">): void {
  const step = state.step(event.stepId);
  setStatus(state, step, "RUNNING");
  state.hasFreshSignal = false;
  const record = step.edit();
  record.attempts = event.attempt;
  record.markAtStart = event.writeMark;
  step.calls++;
  record.used = event.facts;
  record.resources = event.resources ?? NONE;
  record.policies = event.policies;
  record.startedAt = event.at;
  record.endedAt = undefined;
  record.checkedAtPosition = state.position;
  record.shown = event.write?.shown;
  record.idempotencyKey = event.write?.idempotencyKey;
  noteSending(state, step);
  noteGrant(step, event.write?.grant);
  if (!step.doubt) record.counted = event.write?.totals ? { at: event.at, uses: event.write.totals } : undefined;
  step.batchKey = event.write?.batch;
  record.needsReceipt = event.write?.needsReceipt === true;
  record.receipt = undefined;
  record.sentUnder = event.write && { pin: event.write.pin, compensation: event.write.compensation };
  record.appliedAtPosition = undefined;
  if (step.approval !== undefined && !step.doubt) {
    const { write, confirmations } = step.approval;
    const pin = write.compensation === undefined ? undefined : step.track.plan?.pins.capabilities[write.compensation];
    record.approvedUndo = { pin, confirmations };
  }
}

function noteGrant(step: Step, grantId: string | undefined): void {
  if (grantId === undefined) return;
  const firstCall = step.granted?.grantId === grantId ? step.granted.firstCall : step.calls;
  step.granted = { grantId, firstCall, latestCall: step.calls };
}

/** A write keeps the date of a resend only from here on, so one that is interrupted goes back to the date it had. */
function endCall(step: Step, at: number): void {
  step.edit().endedAt = at;
  if (step.counted !== undefined) step.edit().counted = { ...step.counted, at: step.startedAt ?? at };
}

export function receiptRecorded(state: RunState, event: RunEvent<"RECEIPT_RECORDED">): void {
  const { receipt: ref, outputs, untrusted } = event;
  state.step(event.stepId).edit().receipt = { ref, completion: { outputs, untrusted }, inquiries: 0 };
}

export function receiptChecked(state: RunState, event: RunEvent<"RECEIPT_CHECKED">): void {
  const step = state.step(event.stepId);
  step.edit().receipt = undefined;
  if (event.finding !== "notApplied") return;
  step.edit().firstSending = undefined;
  setDoubt(step, false);
}

export function stepCompleted(state: RunState, event: RunEvent<"PLAN_STEP_COMPLETED">): void {
  const step = state.step(event.stepId);
  // An earlier reading that is kept keeps its mark.
  if (step.status === "RUNNING" || event.by === "answer") step.edit().markOfValue = step.markAtStart;
  if (step.status === "RUNNING") endCall(step, event.at);
  else step.edit().checkedAtPosition = state.position;
  step.edit().observedAt = event.observedAt ?? step.startedAt ?? event.at;
  step.edit().completedBy = event.by ?? "call";
  if (step.pollingSince !== undefined && step.reopened === undefined) step.track.polls++;
  provide(state, step, event);
  for (const id of event.leavesUnchecked ?? []) state.step(id).hasOtherSubject = true;
  step.edit().receipt = undefined;
  setDoubt(step, false);
  setStatus(state, step, "COMPLETED");
  if (step.isWrite && step.compensates === undefined) addToApplied(state, step);
  addUsage(state, event.usage);
}

/** A write that a reviewer vouches for after a failed check goes back to its place, so that it is undone in turn. */
function addToApplied(state: RunState, write: Step): void {
  const { applied } = write.track;
  const position = write.appliedAtPosition ?? state.position;
  write.edit().appliedAtPosition = position;
  const place = applied.findLastIndex((other) => (other.appliedAtPosition ?? 0) < position) + 1;
  write.track.applied = place === applied.length ? appended(applied, write) : applied.toSpliced(place, 0, write);
}

export function stepSkipped(state: RunState, event: RunEvent<"PLAN_STEP_SKIPPED">): void {
  const step = state.step(event.stepId);
  provide(state, step, event);
  setStatus(state, step, "SKIPPED");
}

type Provided = Pick<
  RunEvent<"PLAN_STEP_COMPLETED">,
  "outputs" | "removes" | "untrusted" | "byTimeAlone" | "firstPageOf"
>;

function provide(state: RunState, step: Step, provided: Provided): void {
  const { outputs, removes, untrusted = false, byTimeAlone, firstPageOf } = provided;
  const { track } = step;
  const record = step.edit();
  const revision = ++record.revision;
  record.outputs = outputs.map(([name, stored]): FactInstance => {
    const instance = { name, ref: stored ?? undefined, revision, untrusted, firstPageOf };
    const earlier = step.output(name);
    if (earlier === undefined) return instance;
    if (earlier.ref === instance.ref) return { ...instance, sameButForTime: earlier.sameButForTime };
    if (!byTimeAlone?.includes(name)) return instance;
    return { ...instance, sameButForTime: [...(earlier.sameButForTime ?? []), earlier.ref] };
  });
  record.checkedAfterWaits = state.waitsOf(track);
  record.error = undefined;
  record.pollingSince = undefined;
  // Reading again renews values. It does not bring back a fact that a later step removed.
  if (step.reopened !== undefined) {
    step.reopened = undefined;
    return;
  }
  for (const name of removes ?? []) {
    track.setProvider(name, undefined);
    track.removed = new Set(track.removed).add(name);
  }
  for (const [name] of outputs) track.setProvider(name, step);
}

export function stepFailed(state: RunState, event: RunEvent<"PLAN_STEP_FAILED">): void {
  const step = state.step(event.stepId);
  if (step.status === "RUNNING") endCall(step, event.at);
  if (event.delivery === "unsent") noteUnsent(step);
  if (event.inDoubt) noteUnanswered(step);
  step.edit().error = { class: event.class, message: event.message, details: event.details };
  setDoubt(step, event.inDoubt === true);
  step.edit().receipt = step.doubt && step.receipt ? { ...step.receipt, crashed: event.crashed } : undefined;
  addUsage(state, event.usage);
  if (event.delivery === "partial" && !step.doubt) {
    step.partial = true;
    addToApplied(state, step);
  }
  if (event.retryAt !== undefined) {
    if (step.isWrite) {
      step.track.pausedMs += Math.max(0, event.retryAt - (step.startedAt ?? event.at));
      // The list from which an item was cut has waited as long.
      state.root.pausedMs = Math.max(state.root.pausedMs, step.track.pausedMs);
    }
    putToSleep(state, step, { until: event.retryAt, reason: "retry" });
    return;
  }
  setStatus(state, step, step.doubt ? "IN_DOUBT" : "FAILED");
  releaseWaiters(step);
}

export function stepDeferred(state: RunState, event: RunEvent<"PLAN_STEP_DEFERRED">): void {
  const step = state.step(event.stepId);
  if (event.reason === "poll") {
    step.edit().pollingSince ??= step.startedAt;
    step.edit().endedAt = event.at;
    step.edit().attempts = 0;
  }
  const { receipt } = step.edit();
  if (receipt !== undefined) receipt.inquiries++;
  // The write may yet be sent again, so the run waits for it as for a retry.
  putToSleep(state, step, { until: event.until, reason: event.reason === "inquiry" ? "retry" : event.reason });
}

export function stepInterrupted(state: RunState, event: RunEvent<"PLAN_STEP_INTERRUPTED">): void {
  const step = state.step(event.stepId);
  step.edit().attempts = Math.max(0, step.attempts - 1);
  if (event.withheld) step.withheld++;
  if (event.withheld && step.granted?.firstCall === step.calls) step.granted = undefined;
  noteUnsent(step);
  // A write that was held back was never sent, so its approval must be judged again with the rest.
  if (step.isWrite && !step.doubt && state.latestConfirmation?.status === "voided") step.approval = undefined;
  setStatus(state, step, "PENDING");
}

export function stepsDropped(state: RunState, event: RunEvent<"PLAN_STEPS_DROPPED">): void {
  for (const id of event.stepIds) {
    const step = state.step(id);
    setStatus(state, step, "CANCELLED");
    releaseWaiters(step);
  }
}

export function readsReopened(state: RunState, event: RunEvent<"READS_REOPENED">): void {
  for (const id of event.stepIds) {
    const step = state.step(id);
    step.reopened = event.force ? "always" : "ifStale";
    step.edit().earlierCall = { used: step.used, endedAt: step.endedAt ?? event.at };
    step.edit().attempts = 0;
    setStatus(state, step, "PENDING");
  }
}

export function factsWithdrawn(state: RunState, event: RunEvent<"FACTS_WITHDRAWN">): void {
  for (const id of event.stepIds) {
    const step = state.step(id);
    setStatus(state, step, "WITHDRAWN");
    // An approved input that has been refuted is no longer kept: the write takes the new value, and asks again.
    for (const later of step.dependents) {
      if (later.approval !== undefined) later.approval.frozen = false;
    }
  }
}

export function compensationPlanned(state: RunState, event: RunEvent<"COMPENSATION_PLANNED">): void {
  const write = state.step(event.compensates);
  const untrusted = write.partial || write.outputs.some((output) => output.untrusted);
  const sources = event.facts.map(
    ([name, ref]): Source => ({ name, fact: name, fixed: { name, ref: ref ?? undefined, revision: 0, untrusted } }),
  );
  const step = new Step(event.stepId, event.capabilityId, event.effect, write.track);
  step.relink().sources = sources;
  step.compensates = write;
  step.afterWrite = true;
  write.compensation = step;
  addStep(state, step);
  wire(state, step, write.partial ? [] : [write], []);
  if (event.verify === undefined) return;

  const check = new Step(`${event.stepId}.verify`, event.verify, "read", write.track);
  check.relink().sources = sources;
  check.relink().verifies = step;
  check.afterWrite = true;
  step.relink().verifier = check;
  addStep(state, check);
  wire(state, check, [step], []);
}
