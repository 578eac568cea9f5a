import type { Call } from "../../model/call.js";
import type { Facts } from "../../model/facts.js";
import { nextOpening } from "../../planner/time/availability.js";
import { elementsOf } from "../../policy/elements.js";
import { isCovered, needsConfirmation } from "../confirmation/coverage.js";
import { pauseOn, refusesCall } from "../pause.js";
import { standsAfterWait } from "../repair/look-again.js";
import { refreshStaleReads } from "../repair/refresh.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { failUnsent, KEY_EXPIRED, keyStands } from "./fail.js";
import { inputFor } from "./input.js";
import { type Allowed, judge } from "./judge.js";
import { upholdObjection } from "./object.js";
import { callsAtOnce, overrun } from "./spending.js";

/** A step that may be called at this instant. */
export interface Admitted extends Allowed {
  input: Facts;
  resources: readonly string[];
  each: Call["each"];
}

/** Whether the state of its track lets a step start. It looks at no value. */
export function mayStart(session: Session, step: Step): boolean {
  const { track } = step;
  if (session.suspended) return false;
  if (step.verifies?.status === "IN_DOUBT") return step.status === "PENDING" || track.ready.has(step);
  if (!track.ready.has(step)) return false;
  if (step.doubt) return step.receipt === undefined;
  if (step.unmet > 0) return false;
  if (step.verifies !== undefined || step.copyFor !== undefined) return true;
  if (track.invalid !== undefined || track.reviews.length > 0) return false;
  if (!step.isWrite) return true;

  if (track.doubts.size > 0 || awaitsCheck(step)) return false;
  if (session.cleared.has(track)) return true;
  session.held.add(track);
  return false;
}

/** A check that is under way may yet put a write in doubt, so the next write waits for it. */
function awaitsCheck({ track }: Step): boolean {
  for (const other of track.active) if (other.verifies !== undefined) return true;
  const last = track.applied.at(-1)?.verifier;
  return last !== undefined && track.ready.has(last);
}

/**
 * Admission: every call passes here, with its real values, just before it starts. When the step may
 * not go, this records why or arranges for it to be tried again.
 */
export function admit(session: Session, step: Step, records = 1): Admitted | undefined {
  const allowed = judge(session, step, records);
  if (allowed.verdict !== "allowed") {
    upholdObjection(session, step, allowed);
    return undefined;
  }
  const resources = allowed.decision.resources ?? [];
  if (!isOpen(session, allowed) || !session.traffic.isFree(step, resources)) return undefined;
  if (step.isWrite && !mayWrite(session, allowed, resources)) return undefined;

  const { capability, view } = allowed;
  const list = capability.for === undefined ? undefined : elementsOf(capability.for, view);
  if (list !== undefined && "problem" in list) {
    failUnsent(session, step, "VALIDATION_ERROR", list.problem);
    return undefined;
  }
  const overspent = overrun(session, step, capability);
  if (overspent !== undefined) {
    failUnsent(session, step, "BUSINESS_RULE", overspent);
    return undefined;
  }
  const made = inputFor(session, allowed);
  if ("problem" in made) {
    failUnsent(session, step, "VALIDATION_ERROR", made.problem);
    return undefined;
  }
  const each = list && { ...list, width: callsAtOnce(session, capability, list.elements.length) };
  return { ...allowed, input: made.input, resources, each };
}

function mayWrite(session: Session, allowed: Allowed, resources: readonly string[]): boolean {
  const { step } = allowed;
  if (refusesCall(session, step, allowed.capability)) return false;
  const pause = pauseOn(session, allowed.capability);
  if (pause !== undefined) {
    session.pausedBy = pause;
    return false;
  }
  const confirmed = !needsConfirmation(allowed) || isCovered(session, allowed);
  const locked = resources.every((resource) => session.locks.has(resource));
  if (step.doubt) {
    if (!confirmed) {
      failUnsent(session, step, "AUTHORIZATION_ERROR", "Its confirmation no longer stands, so it is not sent again.");
      return false;
    }
    // A changed handler may reach another system, which has never seen the key.
    if (step.sentUnder?.pin !== session.world.catalog.digests.capability(step.capabilityId)) {
      failUnsent(session, step, "SYSTEM_ERROR", "Its capability has changed since it was sent");
      return false;
    }
    if (!keyStands(session, step, session.now)) {
      failUnsent(session, step, "SYSTEM_ERROR", KEY_EXPIRED);
      return false;
    }
    if (!locked) session.traffic.unlocked.set(step, resources);
    return locked && standsAfterWait(session, allowed);
  }
  if (!confirmed || !locked) {
    session.cleared.delete(step.track);
    session.held.add(step.track);
    return false;
  }
  if (step.compensates !== undefined) return standsAfterWait(session, allowed);
  return !refreshStaleReads(session, step.track, [allowed]);
}

/** Puts a step to sleep until its hours open, or fails it if they never will. */
function isOpen(session: Session, { step, capability }: Allowed): boolean {
  const goalId = step.isWrite && step.compensates === undefined ? step.track.goalId : undefined;
  const goalHours = goalId === undefined ? undefined : session.world.catalog.goals.get(goalId)?.available;
  for (const hours of [capability.available, goalHours]) {
    if (hours === undefined) continue;
    const opensAt = nextOpening(hours, session.now);
    if (opensAt === session.now) continue;
    if (opensAt === undefined) failUnsent(session, step, "BUSINESS_RULE", "The time in which it may start has passed.");
    else session.emit("PLAN_STEP_DEFERRED", { stepId: step.id, until: opensAt, reason: "hours" });
    return false;
  }
  return true;
}
