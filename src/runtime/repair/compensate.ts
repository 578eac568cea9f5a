import type { Capability } from "../../model/capability.js";
import type { FactRefs, ValueRef } from "../../model/events.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import type { Track } from "../state/track.js";
import { failUnsent } from "../steps/fail.js";
import { heldFacts } from "../steps/gather.js";
import { needsValue } from "./doubt.js";
import { requestReview } from "./give-up.js";
import { partialOutputs } from "./partial.js";

/** Plans the undoing of a track's latest write that is still applied. Returns false when none is left to undo. */
export function compensateNext(session: Session, track: Track): boolean {
  for (const write of track.applied.toReversed()) {
    // What came before an irreversible step is what that step stands on.
    if (write.effect === "irreversible") return false;
    if (write.compensation !== undefined) continue;
    const id = compensationOf(session, write);
    if (id === undefined) continue;
    const undo = session.world.catalog.capabilities.get(id);
    if (undo === undefined) reviewLostCompensation(session, write, id);
    else planCompensation(session, write, undo);
    return true;
  }
  return false;
}

/** What undoes a write. If the catalog no longer says, its intent does. */
export function compensationOf(session: Session, write: Step): string | undefined {
  return session.capabilityOf(write)?.compensation ?? write.sentUnder?.compensation;
}

function reviewLostCompensation(session: Session, write: Step, id: string): void {
  const message =
    `"${write.capabilityId}" was to be undone by "${id}", which is no longer in the catalog. ` +
    'Put it back and settle this as "retry", or undo the write by hand and settle it as "abandon".';
  requestReview(session, write.track, session.error("COMPENSATION_FAILED", message, { stepId: write.id }));
}

function planCompensation(session: Session, write: Step, undo: Capability): void {
  const check = undo.verify ? session.world.catalog.capabilities.get(undo.verify) : undefined;
  const facts = factsFor(session, write, [undo, ...(check === undefined ? [] : [check])]);
  const stepId = `${write.id}.undo`;
  session.emit("COMPENSATION_PLANNED", {
    stepId,
    capabilityId: undo.id,
    effect: undo.effect,
    compensates: write.id,
    facts,
    verify: check?.id,
  });

  const replyLost = write.completedBy !== "call" && write.completedBy !== "receipt";
  const missing = undo.needs.find((name) => {
    if (undo.totalFacts?.includes(name)) return false;
    const entry = facts.find(([held]) => held === name);
    if (entry === undefined) return !isGiven(session, write.track, name);
    return entry[1] === undefined && replyLost && write.output(name) && needsValue(session, write, name, undo, name);
  });
  if (missing !== undefined) {
    failUnsent(session, session.state.step(stepId), "VALIDATION_ERROR", `It needs "${missing}", which is not known.`);
  }
}

function isGiven(session: Session, track: Track, name: string): boolean {
  return track.goalId !== undefined && session.world.catalog.goals.get(track.goalId)?.given.includes(name) === true;
}

/** The write's own input and output, and whatever else of the track these capabilities ask for. */
function factsFor(session: Session, write: Step, capabilities: readonly Capability[]): FactRefs {
  const held = heldFacts(write.track);
  const facts = new Map<string, ValueRef | undefined>();
  for (const name of capabilities.flatMap((capability) => [...capability.needs, ...capability.optional])) {
    const instance = held.get(name) ?? write.track.inputs.get(name);
    if (instance !== undefined) facts.set(name, instance.ref);
  }
  for (const [name, ref] of write.used) facts.set(name, ref);
  for (const { name, ref } of write.outputs) facts.set(name, ref);
  for (const [name, ref] of partialOutputs(session, write)) facts.set(name, ref);
  return [...facts].map(([name, ref]) => (ref === undefined ? [name] : [name, ref]));
}
