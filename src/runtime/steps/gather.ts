import type { Capability } from "../../model/capability.js";
import type { FactRefs, ValueRef } from "../../model/events.js";
import { type Facts, newFacts } from "../../model/facts.js";
import { type StepView, viewStep } from "../../policy/step.js";
import type { Session } from "../session.js";
import type { FactInstance, Source, Step } from "../state/step.js";
import type { Track } from "../state/track.js";

/** The facts that a step would take now, by their outer names. */
export interface Gathered {
  refs: FactRefs;
  facts: Facts;
  /** Those whose steps have not ended. */
  pending: Set<string> | undefined;
  untrusted: boolean;
  /** Those that rest on part of a list, each with the capability that read only that part. */
  firstPages: Map<string, string> | undefined;
  /** A part of a fact that the plan asks for is not there. */
  problem: string | undefined;
  /** What `with` reads as `now`, if not the present. */
  boundAt: number | undefined;
}

export function gatherSources(session: Session, track: Track, sources: readonly Source[]): Gathered {
  const refs: [string, ValueRef?][] = [];
  const gathered: Gathered = {
    refs,
    facts: newFacts(),
    pending: undefined,
    untrusted: false,
    firstPages: undefined,
    problem: undefined,
    boundAt: undefined,
  };
  for (const source of sources) {
    if (source.step !== undefined && !source.step.isDone) {
      gathered.pending ??= new Set();
      gathered.pending.add(source.name);
      continue;
    }
    const instance = instanceOf(track, source);
    let ref = instance?.ref;
    if (source.path !== undefined && source.path.length > 0) {
      ref = ref === undefined ? undefined : partOf(session, ref, source.path);
      if (ref === undefined) gathered.problem ??= `"${source.fact}" has no part "${source.path.join(".")}".`;
    }
    if (instance?.untrusted) gathered.untrusted = true;
    if (instance?.firstPageOf !== undefined) {
      gathered.firstPages ??= new Map();
      gathered.firstPages.set(source.name, instance.firstPageOf);
    }
    refs.push(ref === undefined ? [source.name] : [source.name, ref]);
    if (ref !== undefined) gathered.facts[source.name] = session.vault.get(ref);
  }
  return gathered;
}

export function gather(session: Session, step: Step): Gathered {
  const gathered = gatherSources(session, step.track, step.sources);
  // A write's input must be the same when it is approved, sent, sent again, checked and undone.
  if (step.isWrite || step.verifies !== undefined) gathered.boundAt = session.state.created.at;
  return gathered;
}

export function instanceOf(track: Track, source: Source): FactInstance | undefined {
  if (source.fixed !== undefined) return source.fixed;
  return source.step === undefined ? track.inputs.get(source.fact) : source.step.output(source.fact);
}

function partOf(session: Session, ref: ValueRef, path: readonly string[]): ValueRef | undefined {
  let value = session.vault.get(ref);
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return session.vault.put(value);
}

/** `gathered` with some facts held at earlier values. It is the same object where that changes nothing. */
export function withValues(session: Session, gathered: Gathered, values: FactRefs): Gathered {
  if (values.every(([name, ref]) => hasRef(gathered.refs, name, ref))) return gathered;

  const facts = newFacts(gathered.facts);
  const pending = new Set(gathered.pending);
  const refs = gathered.refs.filter(([name]) => !values.some(([held]) => held === name));
  for (const entry of values) {
    const [name, ref] = entry;
    refs.push(entry);
    pending.delete(name);
    if (ref === undefined) delete facts[name];
    else facts[name] = session.vault.get(ref);
  }
  return { ...gathered, refs, facts, pending: pending.size > 0 ? pending : undefined };
}

/** `gathered` with each fact put back to its earlier value, if only time has changed it or it is being read again. */
export function withTimeSetAside(
  session: Session,
  step: Pick<Step, "sources" | "track">,
  gathered: Gathered,
  earlier: FactRefs,
): Gathered {
  const unchanged = earlier.filter(([name, ref]) => {
    if (gathered.pending?.has(name)) return true;
    const source = step.sources.find((each) => each.name === name);
    const wholes = (source && instanceOf(step.track, source)?.sameButForTime) ?? [];
    return wholes.some(
      (whole) => (whole && source?.path?.length ? partOf(session, whole, source.path) : whole) === ref,
    );
  });
  return withValues(session, gathered, unchanged);
}

export function hasRef(refs: FactRefs, name: string, ref: ValueRef | undefined): boolean {
  return refs.some((entry) => entry[0] === name && entry[1] === ref);
}

export function sameRefs(a: FactRefs, b: FactRefs): boolean {
  return a.length === b.length && a.every(([name, ref]) => hasRef(b, name, ref));
}

export function viewOf(session: Session, capability: Capability, gathered: Gathered): StepView {
  const { facts, pending, firstPages, boundAt } = gathered;
  const { principal } = session.state;
  return viewStep({ capability, facts, pending, firstPages, principal, now: session.now, boundAt });
}

/** Everything that holds in a track, with its value where it has one. */
export function heldFacts(track: Track): Map<string, FactInstance> {
  const held = new Map<string, FactInstance>();
  for (const [name, instance] of track.inputs) {
    if (!track.removed.has(name)) held.set(name, instance);
  }
  for (const [name, step] of track.providers) {
    const instance = step.holds ? step.output(name) : undefined;
    if (instance !== undefined) held.set(name, instance);
  }
  return held;
}
