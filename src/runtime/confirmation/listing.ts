import type { ListedWrite, ValueRef } from "../../model/events.js";
import { newFacts } from "../../model/facts.js";
import type { Expression } from "../../policy/expression.js";
import { fillIn } from "../../policy/fill-in.js";
import { judgeStep, viewStep } from "../../policy/step.js";
import { outerNames } from "../../policy/write-meaning.js";
import type { Session } from "../session.js";
import { inputNames } from "../steps/input.js";
import type { Allowed } from "../steps/judge.js";
import { callRefs } from "./coverage.js";
import { groundsOf } from "./grounds.js";
import { isSensitive } from "./sensitive.js";
import { writePins } from "./write-pins.js";

/** How one input is shown. Values are named by digest, so that a large one is not stored twice. */
export type ShownInput = { ref: ValueRef } | { masked: ValueRef } | { $step: string; path: string };

/** The value behind `ListedWrite.shown`. */
export interface Shown {
  resources: readonly string[];
  summary?: string;
  input: readonly (readonly [name: string, shown: ShownInput])[];
}

type Showable = Pick<Allowed, "step" | "capability" | "gathered" | "view"> & {
  decision: Pick<Allowed["decision"], "resources">;
};

export function listWrite(session: Session, write: Allowed): ListedWrite {
  const { step, capability, gathered, decision, totals } = write;
  const facts = callRefs(write);
  const ruleFacts = gathered.refs.filter((entry) => !facts.includes(entry));
  const byReference = step.sources.flatMap(({ name, step: producer }) =>
    producer !== undefined && gathered.pending?.has(name) && capability.callFacts.includes(name)
      ? [[name, producer.id] as const]
      : [],
  );
  const pins = writePins(session, capability.id);
  const claims = totals?.map(({ id, by, adds }) => [id, by, adds]) ?? [];
  const identity = [step.id, capability.id, pins, decision.resources, facts, byReference, ...claims];
  return {
    stepId: step.id,
    capabilityId: capability.id,
    effect: capability.effect,
    risk: capability.risk,
    compensation: permittedCompensation(session, write),
    key: session.vault.digest(JSON.stringify(identity)),
    pins,
    facts,
    byReference,
    shown: session.vault.put(show(session, write)),
    confirmations: decision.confirmations,
    untrusted: gathered.untrusted || undefined,
    policies: decision.policyIds,
    asking: decision.asking,
    ruleFacts: ruleFacts.length > 0 ? ruleFacts : undefined,
    totals: totals?.length ? session.vault.put(totals) : undefined,
    grounds: session.vault.put(groundsOf(session, write)),
  };
}

/** An approver must not be told that a write can be undone when policy denies that, whatever the values. */
function permittedCompensation(session: Session, { capability }: Allowed): string | undefined {
  const { catalog, policy } = session.world;
  const undo = capability.compensation === undefined ? undefined : catalog.capabilities.get(capability.compensation);
  if (undo === undefined) return undefined;
  const pending = new Set([...undo.needs, ...undo.optional]);
  const { principal } = session.state;
  const view = viewStep({ capability: undo, facts: newFacts(), pending, principal, now: session.now });
  const { outcome } = judgeStep(view, policy, { records: undefined, reusedEvidence: false, untrusted: undefined });
  return outcome === "deny" ? undefined : undo.id;
}

export function show(session: Session, write: Showable): Shown {
  const { capability, view, decision } = write;
  // Facts that only the handler's templates read shape the call too, so the approver sees them.
  const names = new Set([...inputNames(write), ...Object.keys(capability.with ?? {}), ...capability.callFacts]);
  const input = [...names].flatMap((name) => {
    const shown = showInput(session, write, name);
    return shown === undefined ? [] : [[name, shown] as const];
  });
  const shown: Shown = { resources: decision.resources ?? capability.resource, input };
  if (capability.summary !== undefined)
    shown.summary = fillIn(capability.summary, view.scope, (part) => resultToCome(write, part));
  return shown;
}

/** Words for a part of a summary that an earlier write has yet to answer, such as `[order.id from orders.create]`. */
function resultToCome({ step, capability, gathered }: Showable, part: Expression): string | undefined {
  const names = part.facts.flatMap((name) => outerNames(capability, name));
  const awaited = step.sources.find(
    ({ name, step: producer }) => producer?.isWrite && names.includes(name) && gathered.pending?.has(name),
  );
  if (awaited?.step === undefined) return undefined;
  return `[${/^facts\.([\w.]+)$/.exec(part.source)?.[1] ?? awaited.name} from ${awaited.step.capabilityId}]`;
}

function showInput(session: Session, write: Showable, name: string): ShownInput | undefined {
  const { step, capability, view, gathered } = write;
  const outer = outerNames(capability, name);
  const awaited = step.sources.find((source) => outer.includes(source.name) && gathered.pending?.has(source.name));
  if (awaited?.step !== undefined) {
    return { $step: awaited.step.id, path: [awaited.fact, ...(awaited.path ?? [])].join(".") };
  }
  const value = view.scope.facts[name];
  if (value === undefined) return undefined;
  const isBound = capability.with !== undefined && Object.hasOwn(capability.with, name);
  const known = isBound ? undefined : gathered.refs.find((entry) => entry[0] === name)?.[1];
  const ref = known ?? session.vault.put(value);
  return isSensitive(session, write, name) ? { masked: ref } : { ref };
}
