import { type Capability, isWrite } from "../../model/capability.js";
import type { RunEvent } from "../../model/events.js";
import { newFacts } from "../../model/facts.js";
import { checkGuards, judgeCondition, judgeStep, type StepView, viewStep } from "../../policy/step.js";
import type { Step } from "../../runtime/state/step.js";
import { viewOf, withValues } from "../../runtime/steps/gather.js";
import { askPolicy, objectionTo } from "../../runtime/steps/judge.js";
import { type KnownFacts, knownFacts, without } from "./known-facts.js";
import { denialFor, denying } from "./occasion.js";
import { versionsOf } from "./recipes.js";
import { NO_PLAN_KNOWN, type Outcome, type Ruling } from "./report.js";
import type { Scene } from "./scene.js";
import { whateverIsTrusted } from "./suppositions.js";

/** The read that this event makes, or for which it takes an earlier run's value. */
export function readIn(event: RunEvent): string | undefined {
  if (event.type === "PLAN_STEP_STARTED") return event.write === undefined ? event.stepId : undefined;
  return event.type === "PLAN_STEP_COMPLETED" && event.by === "evidence" ? event.stepId : undefined;
}

/** What the tried catalog has against a read, at the time that it was made. Nothing if that allows or lacks it. */
export function obstacleToRead(scene: Scene, step: Step): Outcome | undefined {
  const { session, event } = scene;
  const [, capability] = versionsOf(scene.worlds, step);
  if (capability === undefined || step.verifies !== undefined) return undefined;
  // No record says how it would fare as a write, and a call's plan cannot even have one.
  if (isWrite(capability)) return NO_PLAN_KNOWN;
  if (event.type !== "PLAN_STEP_STARTED")
    return denialOutright(scene, capability, { reusedEvidence: true }) && denialOutright(scene, capability);

  const known = knownFacts(scene, step, capability);
  const current = withValues(session, known.current, without(event.facts, known.remade));
  return whateverIsTrusted(scene, known, () => judgeRead(scene, step, capability, { ...known, current }));
}

function judgeRead({ session }: Scene, step: Step, capability: Capability, known: KnownFacts): Outcome | undefined {
  const { current: gathered, missing } = known;
  const view = viewOf(session, capability, gathered);
  const judged = objectionTo(step, view) ?? askPolicy(session, { step, capability, gathered, view, totals: [] }, 1);
  if (judged.verdict === "refused" || judged.verdict === "unknown") return denialFor(judged);
  const isOpen = judged.verdict === "allowed" && (judged.decision.outcome === "conditional" || hasOpenGuards(view));
  return isOpen && missing.length > 0 ? { missing: missing.toSorted() } : undefined;
}

/** Whether its guards, its `when` or its `skipWhen` turn on a fact that is pending. */
export function hasOpenGuards(view: StepView): boolean {
  const { capability, scope, pending } = view;
  const conditions = [capability.when ?? [], capability.skipWhen ?? []].flat();
  const isOpen = (condition: string): boolean => judgeCondition(condition, scope, pending).truth === "pending";
  return conditions.some(isOpen) || checkGuards(view).truth !== "true";
}

/** Policy's denial of a capability, if that holds whatever its values are. */
export function denialOutright(
  { session }: Scene,
  capability: Capability,
  { reusedEvidence = false, now = session.now }: { reusedEvidence?: boolean; now?: number } = {},
): Ruling | undefined {
  if (capability.agents.length > 0) return undefined;
  const { principal } = session.state;
  const pending = new Set([...capability.needs, ...capability.optional]);
  const view = viewStep({ capability, facts: newFacts(), pending, principal, now });
  const unknowns = { records: undefined, untrusted: undefined, reusedEvidence };
  const { outcome, policyIds, reason = "no policy permits it" } = judgeStep(view, session.world.policy, unknowns);
  return outcome === "deny" ? denying(policyIds, `Policy denies "${capability.id}": ${reason}`) : undefined;
}
