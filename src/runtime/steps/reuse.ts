import type { Capability } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import { newFacts } from "../../model/facts.js";
import type { PlanStep } from "../../model/plan.js";
import { checkGuards, judgeStep, type StepView, viewStep } from "../../policy/step.js";
import type { Input } from "../protocol.js";
import { invalidate } from "../repair/respond.js";
import type { Session } from "../session.js";
import { reach } from "../state/graph.js";
import type { Step } from "../state/step.js";
import { marked } from "../state/write-marks.js";
import { completeStep, outputRefs } from "./complete.js";
import { type Gathered, gather, heldFacts, sameRefs, viewOf } from "./gather.js";
import { judge, recalledBy } from "./judge.js";
import { wouldOnlyAnswerAnew } from "./rereading.js";

type Reuses = NonNullable<PlanStep["reuses"]>;

/** The policies that let evidence stand in for a call, or undefined if they do not. */
function policiesForReuse(session: Session, view: StepView, untrusted: boolean): readonly string[] | undefined {
  if (session.state.revoked || checkGuards(view).truth !== "true") return undefined;
  const decision = judgeStep(view, session.world.policy, {
    records: 1,
    reusedEvidence: true,
    untrusted,
    recalled: recalledBy(session, []),
  });
  return decision.outcome === "allow" ? decision.policyIds : undefined;
}

/** Completes a reopened read with its earlier values, if they may still be relied on. */
export function keepsEarlierReading(session: Session, step: Step): boolean {
  const capability = session.capabilityOf(step);
  const gathered = gather(session, step);
  if (capability === undefined || !mayKeep(session, step, capability, gathered)) return false;

  const untrusted = step.outputs.some((output) => output.untrusted) || undefined;
  completeStep(session, step, capability, {
    outputs: outputRefs(step),
    by: "evidence",
    observedAt: step.observedAt,
    firstPageOf: step.outputs[0]?.firstPageOf,
    untrusted,
  });
  return true;
}

function mayKeep(session: Session, step: Step, capability: Capability, gathered: Gathered): boolean {
  // Not what its latest call took, which may be an attempt at this very reading that failed.
  const used = step.earlierCall?.used ?? step.used;
  if (wouldOnlyAnswerAnew(session, { sources: step.sources, track: step.track, used }, capability, gathered))
    return judge(session, step).verdict === "allowed";
  if (step.reopened === "always" || !sameRefs(gathered.refs, used)) return false;
  if (step.checkedAfterWaits === session.state.waitsOf(step.track)) return true;

  const age = session.now - step.observedAt;
  const young = step.outputs.every(({ name }) => age < (session.world.catalog.facts.get(name)?.maxAgeMs ?? 0));
  // A clock that has stepped back says nothing of a value's age.
  if (age < 0 || !young || step.outputs.length === 0) return false;
  return policiesForReuse(session, viewOf(session, capability, gathered), gathered.untrusted) !== undefined;
}

/** Starts a `reuse:<fact>` step, which takes an earlier run's value in place of a call. */
export function startReuse(session: Session, step: Step, reuses: Reuses): void {
  const source = session.capabilityOf(step);
  if (source !== undefined && mayYetBeRefuted(session, step, source)) return;
  const policies = source && policiesForReuse(session, viewOfSource(session, step, source), false);
  if (policies === undefined) {
    dropEvidence(session, step, "Policy does not allow its reuse.");
    return;
  }
  session.emit("PLAN_STEP_STARTED", {
    stepId: step.id,
    capabilityId: step.capabilityId,
    attempt: 1,
    policies,
    facts: [],
    // A write withdraws evidence, so what is found is as good as a read made now.
    ...marked(session.options.writeMark),
  });
  session.ask((ticket) => ({ type: "findEvidence", ticket, stepId: step.id, ...reuses }), {
    steps: [step],
    write: false,
    answer(input: Input): void {
      const found = input.type === "evidence" ? input.found : undefined;
      if (found === undefined) {
        dropEvidence(session, step, "The evidence has expired or was withdrawn.");
        return;
      }
      const outputs = [[reuses.fact, session.vault.put(found.value)] as const];
      const { observedAt, untrusted } = found;
      completeStep(session, step, source, { outputs, by: "evidence", observedAt, untrusted: untrusted || undefined });
    },
    onDrop: () => session.emit("PLAN_STEP_INTERRUPTED", { stepId: step.id }),
  });
}

function viewOfSource(session: Session, step: Step, source: Capability): StepView {
  const held = heldFacts(step.track);
  const facts = newFacts();
  for (const name of [...source.needs, ...source.optional]) {
    const ref = held.get(name)?.ref;
    if (ref !== undefined) facts[name] = session.vault.get(ref);
  }
  const pending = new Set(source.needs.filter((name) => !held.has(name)));
  return viewStep({ capability: source, facts, pending, principal: session.state.principal, now: session.now });
}

/** Evidence falls when a fact that it came from is read again and differs, so it waits for such a read. */
function mayYetBeRefuted(session: Session, step: Step, source: Capability): boolean {
  const upstream = factsUpstreamOf(session.world.catalog, source);
  const downstream = reach([step], (earlier) => earlier.dependents);
  return step.track.steps.some((other) => {
    if (!other.isUnfinished || other.isWrite || other.afterWrite || downstream.has(other)) return false;
    if (other.planned?.reuses !== undefined || (other.status === "PENDING" && awaitsReuse(other))) return false;
    return session.capabilityOf(other)?.provides.some((name) => upstream.has(name)) === true;
  });
}

/** Two pieces of evidence must not end up waiting for each other. */
function awaitsReuse(step: Step): boolean {
  const earlier = reach([step], (later) => later.dependsOn.filter((other) => !other.isDone));
  return [...earlier].some((other) => other.planned?.reuses !== undefined);
}

const upstreamFacts = new WeakMap<Capability, ReadonlySet<string>>();

/** Every fact from which a capability's result may derive. */
export function factsUpstreamOf(catalog: Catalog, capability: Capability): ReadonlySet<string> {
  const known = upstreamFacts.get(capability);
  if (known !== undefined) return known;
  const names = new Set([...capability.needs, ...capability.optional]);
  for (const name of names) {
    for (const provider of catalog.providers.get(name) ?? []) {
      for (const need of [...provider.needs, ...provider.optional]) names.add(need);
    }
  }
  upstreamFacts.set(capability, names);
  return names;
}

function dropEvidence(session: Session, step: Step, reason: string): void {
  const { id: stepId, capabilityId } = step;
  const message = session.vault.put(reason);
  session.emit("PLAN_STEP_FAILED", { stepId, capabilityId, class: "STALE_VERSION", message, delivery: "unsent" });
  invalidate(session, step, "NEW_EVIDENCE", { capabilityId, reason });
}
