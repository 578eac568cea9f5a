import type { Capability } from "../../model/capability.js";
import { newFacts } from "../../model/facts.js";
import { standsForTool } from "../../model/tool-call.js";
import { isUntrusted } from "../../planner/allow/taint.js";
import { readSources } from "../../runtime/repair/refresh.js";
import type { Source, Step } from "../../runtime/state/step.js";
import type { Track } from "../../runtime/state/track.js";
import { type Gathered, gather, gatherSources, heldFacts, instanceOf, withValues } from "../../runtime/steps/gather.js";
import { combined } from "./drift.js";
import type { Scene } from "./scene.js";

/** The facts that the record has for a step. Those that are missing are `pending`, like those that were still to come. */
export interface KnownFacts {
  /** As they then stood. An approved write, and a compensation, may be sent with earlier values. */
  current: Gathered;
  /** What the tried capability reads, and the run never had. */
  missing: readonly string[];
  /** Those among them that the run did have, but that the tried catalog makes in another way. */
  remade: readonly string[];
  /** The record has it as `untrusted`, perhaps for a reason that is gone. */
  mayBeTrusted: boolean;
}

/** Those that the step took, and those others of its track that the tried capability reads. */
export function knownFacts(scene: Scene, step: Step, capability: Capability): KnownFacts {
  const { session, erased, worlds, drifts } = scene;
  if (erased) return nothingKnown(capability);
  const taken = new Set(step.sources.map(({ name }) => name));
  const read = factsReadBy(capability);
  const wanted = read.filter((name) => !taken.has(name));
  const held = wanted.length > 0 && sharesInputs(scene, step) ? heldSources(step.track, wanted) : [];
  const sources = [...step.sources.filter(({ name }) => read.includes(name)), ...held];
  const drifted = sources.map((source) => drifts.of(worlds, step.track, source));
  const remade = sources.filter((_, index) => drifted[index]?.isRemade).map(({ name }) => name);
  const { gainsMark = false, losesMark = false } = combined(drifted);

  const own = ownFacts(scene, step);
  const others = gatherSources(session, step.track, held);
  const unread = wanted.filter(
    (name) => !held.some((source) => source.name === name) && wouldBeRead(scene, step, capability, name),
  );
  const missing = [...unread, ...remade];
  const pending = new Set([...[...(own.pending ?? [])].filter((name) => isTakenBy(capability, name)), ...missing]);
  const { facts, refs, ...rest } = withValues(session, own, others.refs);
  const current: Gathered = {
    ...rest,
    refs: without(refs, remade),
    facts: remade.length === 0 ? facts : newFacts(Object.fromEntries(without(Object.entries(facts), remade))),
    pending: pending.size > 0 ? pending : undefined,
    untrusted: own.untrusted || others.untrusted || gainsMark,
    firstPages: others.firstPages ? new Map([...(own.firstPages ?? []), ...others.firstPages]) : own.firstPages,
  };
  const mayBeTrusted = !gainsMark && !standsForTool(capability) && (losesMark || dropsMark(scene, step, capability));
  return { current, missing, remade, mayBeTrusted };
}

export function without<Entry extends readonly [string, unknown?]>(
  entries: readonly Entry[],
  names: readonly string[],
): Entry[] {
  return entries.filter(([name]) => !names.includes(name));
}

function isTakenBy({ needs, optional }: Capability, name: string): boolean {
  return needs.includes(name) || optional.includes(name);
}

/** Whether it no longer takes an untrusted fact. With no plan, that is the planner's own reckoning. */
function dropsMark({ worlds }: Scene, step: Step, capability: Capability): boolean {
  const earlier = worlds.recorded.capabilities.get(capability.id);
  if (step.id === "" && earlier !== undefined && isUntrusted(worlds.recorded, earlier))
    return !isUntrusted(worlds.tried.catalog, capability);
  return step.sources.some(
    (source) =>
      earlier !== undefined &&
      isTakenBy(earlier, source.name) &&
      !isTakenBy(capability, source.name) &&
      instanceOf(step.track, source)?.untrusted,
  );
}

function factsReadBy({ callFacts, guardFacts, totalFacts = [] }: Capability): string[] {
  return [...new Set([...callFacts, ...guardFacts, ...totalFacts])];
}

function nothingKnown(capability: Capability): KnownFacts {
  const missing = factsReadBy(capability);
  const unknown = { refs: [], facts: newFacts(), pending: new Set(missing), untrusted: false };
  return {
    current: { ...unknown, firstPages: undefined, problem: undefined, boundAt: undefined },
    missing,
    remade: [],
    mayBeTrusted: false,
  };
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
