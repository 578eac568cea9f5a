import type { Capability } from "../../model/capability.js";
import { newFacts } from "../../model/facts.js";
import { readSources } from "../../runtime/repair/refresh.js";
import type { Source, Step } from "../../runtime/state/step.js";
import type { Track } from "../../runtime/state/track.js";
import { type Gathered, gather, gatherSources, heldFacts, withValues } from "../../runtime/steps/gather.js";
import type { Scene } from "./scene.js";

/** The facts that the record has for a step. Those that are missing are `pending`, like those that were still to come. */
export interface KnownFacts {
  /** As they then stood. An approved write, and a compensation, may be sent with earlier values. */
  current: Gathered;
  /** What the tried capability reads, and the run never had. */
  missing: readonly string[];
}

/** Those that the step took, and those others of its track that the tried capability reads. */
export function knownFacts(scene: Scene, step: Step, capability: Capability): KnownFacts {
  const { session, erased } = scene;
  if (erased) return nothingKnown(capability);
  const own = ownFacts(scene, step);
  const taken = new Set(step.sources.map(({ name }) => name));
  const wanted = factsReadBy(capability).filter((name) => !taken.has(name));
  if (wanted.length === 0) return { current: own, missing: [] };

  const held = sharesInputs(scene, step) ? heldSources(step.track, wanted) : [];
  const others = gatherSources(session, step.track, held);
  const missing = wanted.filter(
    (name) => !held.some((source) => source.name === name) && wouldBeRead(scene, step, capability, name),
  );
  const pending = new Set([...(own.pending ?? []), ...missing]);
  const current: Gathered = {
    ...withValues(session, own, others.refs),
    pending: pending.size > 0 ? pending : undefined,
    untrusted: own.untrusted || others.untrusted,
    firstPages: others.firstPages ? new Map([...(own.firstPages ?? []), ...others.firstPages]) : own.firstPages,
  };
  return { current, missing };
}

function factsReadBy({ callFacts, guardFacts, totalFacts = [] }: Capability): string[] {
  return [...new Set([...callFacts, ...guardFacts, ...totalFacts])];
}

function nothingKnown(capability: Capability): KnownFacts {
  const missing = factsReadBy(capability);
  const unknown = { refs: [], facts: newFacts(), pending: new Set(missing), untrusted: false };
  return { current: { ...unknown, firstPages: undefined, problem: undefined, boundAt: undefined }, missing };
}

/** A compensation holds what was read before its write, and is judged on what was read for it since. */
function ownFacts({ session }: Scene, step: Step): Gathered {
  const gathered = gather(session, step);
  if (step.doubt) return withValues(session, gathered, step.used);
  if (step.compensates === undefined) return gathered;
  const { copies, track } = step;
  const sources = copies?.waits === session.state.waitsOf(track) ? copies.sources : readSources(session, step);
  return withValues(session, gathered, gatherSources(session, track, sources).refs);
}

/** With no plan, a run's inputs are not those of a list's items, nor of the steps that someone proposed. */
function sharesInputs({ worlds }: Scene, { id, track: { goalId } }: Step): boolean {
  return id !== "" || (goalId !== undefined && worlds.recorded.goals.get(goalId)?.each === undefined);
}

function heldSources(track: Track, names: readonly string[]): Source[] {
  const held = heldFacts(track);
  // In a plan from elsewhere, two readings of one fact may be about different things.
  const isAmbiguous = (name: string): boolean =>
    track.goalId === undefined && track.steps.filter((step) => step.output(name)).length > 1;
  return names.flatMap((name) => {
    const fixed = held.get(name) ?? track.inputs.get(name);
    return fixed === undefined || isAmbiguous(name) ? [] : { name, fact: name, fixed };
  });
}

/** Whether a plan would get a value for this fact. If not, it is absent, as it is for the running system. */
function wouldBeRead({ worlds }: Scene, step: Step, capability: Capability, name: string): boolean {
  const { catalog } = worlds.tried;
  if (catalog.goals.get(step.track.goalId ?? "")?.given.includes(name)) return false;
  const earlier = step.id === "" ? undefined : worlds.recorded.capabilities.get(capability.id);
  if (capability.needs.includes(name)) return !earlier?.needs.includes(name);
  return catalog.providers.has(name) && !earlier?.optional.includes(name);
}
