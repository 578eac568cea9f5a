import type { Capability } from "../../model/capability.js";
import { isCovered, needsConfirmation } from "../confirmation/coverage.js";
import type { Ticket } from "../protocol.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { type Admitted, admit, mayStart } from "../steps/admit.js";
import { failUnsent } from "../steps/fail.js";
import { judge } from "../steps/judge.js";
import { launch, reserve } from "../steps/launch.js";
import { dequeue, withUnits } from "../steps/units.js";
import { eachOf } from "./list.js";

export function isBatched(step: Step, capability: Capability): boolean {
  return capability.batch !== undefined && (step.track.item !== undefined || capability.run === undefined);
}

/** The most that the capability and the goal let one batch hold. Policy may allow less. */
export function batchLimit(session: Session, step: Step, capability: Capability): number {
  if (capability.batch === undefined || step.track.item === undefined) return 1;
  return Math.min(capability.batch.maxSize, eachOf(session)?.batch ?? Number.POSITIVE_INFINITY);
}

/** The largest size up to `most` that passes. It is 1 if no larger one does; every size but 1 was really tried. */
export function largestSize(most: number, passes: (size: number) => boolean): number {
  if (most <= 1 || passes(most)) return Math.max(1, most);
  let good = 1;
  let bad = most;
  while (bad - good > 1) {
    const size = (good + bad) >> 1;
    if (passes(size)) good = size;
    else bad = size;
  }
  return good;
}

export function addToBatch(session: Session, { step, capability, resources }: Admitted): void {
  const { batches, queued } = session.traffic;
  // A batch in doubt is sent again as it was, so that it keeps its idempotency key.
  const kind = JSON.stringify([capability.id, step.planned?.agentId, step.doubt ? step.batchKey : undefined]);
  const steps = batches.get(kind) ?? [];
  steps.push(step);
  queued.add(step);
  if (step.isWrite) session.traffic.book(step, resources);
  batches.set(kind, steps);
  if (steps.length < batchLimit(session, step, capability)) return;
  batches.delete(kind);
  send(session, steps);
}

/** Sends the batches that did not fill. Returns whether there were any. */
export function flushBatches(session: Session): boolean {
  const waiting = [...session.traffic.batches.values()];
  session.traffic.batches.clear();
  for (const steps of waiting) send(session, steps);
  return waiting.length > 0;
}

function send(session: Session, steps: Step[]): void {
  steps.sort((a, b) => (a.track.item ?? 0) - (b.track.item ?? 0));
  const capability = session.capabilityOf(steps[0] as Step);
  if (capability && withUnits(session, capability, steps, (units) => launchBatch(session, steps, units))) return;
  dequeue(session, steps);
  launchBatch(session, steps, undefined);
}

/** Each item is admitted by itself, with the batch's size. Those left out are gathered again. */
function launchBatch(session: Session, steps: readonly Step[], units: Ticket | undefined): void {
  const candidates = distinctCandidates(session, steps);
  const size = largestSize(candidates.length, (tried) =>
    candidates.slice(0, tried).every((step) => passes(session, step, tried)),
  );
  const chosen = candidates.slice(0, size);
  if (splitsLostBatch(session, chosen)) {
    for (const step of chosen) failUnsent(session, step, "SYSTEM_ERROR", "Its batch cannot be sent again as it was");
  }
  const members: Admitted[] = [];
  for (const step of chosen) {
    const admitted = mayStart(session, step) ? admit(session, step, size) : undefined;
    if (admitted === undefined) continue;
    reserve(session, admitted);
    members.push(admitted);
  }
  if (members.length > 0) launch(session, { members, batch: true, units });
  else if (units !== undefined) session.drop(units);
}

/**
 * Part of a batch goes under another key than the whole did, so the service may apply it again. Only a reply
 * that told the items apart shows that they may be sent apart.
 */
function splitsLostBatch({ state }: Session, steps: readonly Step[]): boolean {
  const key = steps[0]?.doubt ? steps[0].batchKey : undefined;
  if (key === undefined) return false;
  const chosen = new Set(steps);
  const others = [...state.steps.values()].filter((step) => step.batchKey === key && !chosen.has(step));
  return others.length > 0 && others.every((step) => step.doubt || step.completedBy !== "call");
}

/** Those that may go now, no two of them writing one resource. */
function distinctCandidates(session: Session, steps: readonly Step[]): Step[] {
  const taken = new Set<string>();
  return steps.filter((step) => {
    const admitted = mayStart(session, step) ? admit(session, step) : undefined;
    if (admitted === undefined || admitted.resources.some((resource) => taken.has(resource))) return false;
    if (step.isWrite) for (const resource of admitted.resources) taken.add(resource);
    return true;
  });
}

function passes(session: Session, step: Step, records: number): boolean {
  const judged = judge(session, step, records);
  return judged.verdict === "allowed" && (!needsConfirmation(judged) || isCovered(session, judged));
}
