import type { Availability } from "../../model/availability.js";
import type { Capability } from "../../model/capability.js";
import type { PolicyDecision, PolicyEngine } from "../../policy/decision.js";
import { checkGuards, judgeCondition, judgeStep, type StepView, type Truth, viewStep } from "../../policy/step.js";
import { nextOpening } from "../time/availability.js";
import type { Question, Values } from "./world.js";

// Questions are made here, apart from the planning, so that a cached one can close over no request.

type Pending = ReadonlySet<string>;
export type Verdict = Pick<PolicyDecision, "outcome" | "confirmations" | "reason">;

export function whatPolicySays(
  policy: PolicyEngine,
  capability: Capability,
  pending: Pending,
  given: Parameters<typeof judgeStep>[2],
): Question<Verdict> {
  return (values) => {
    const { outcome, confirmations, reason } = judgeStep(viewIn(values, capability, pending), policy, given);
    return { outcome, confirmations, reason };
  };
}

export function whetherItApplies(capability: Capability, when: string, pending: Pending): Question<Truth["truth"]> {
  return (values) => {
    const view = viewIn(values, capability, pending);
    return view.problem === undefined ? judgeCondition(when, view.scope, view.pending).truth : "unknown";
  };
}

/** The id of a guard that is already false. Its message may quote values, so it is left out. */
export function whichGuardFails(capability: Capability, pending: Pending): Question<string | undefined> {
  return (values) => {
    const verdict = checkGuards(viewIn(values, capability, pending));
    return verdict.truth === "false" ? verdict.constraintId : undefined;
  };
}

export function whetherItHolds(expression: string, pending: Pending, plan?: unknown): Question<Truth["truth"]> {
  return ({ facts, principal, now }) => judgeCondition(expression, { facts, principal, now, plan }, pending).truth;
}

export function howLongUntilOpen(availability: Availability): Question<number | undefined> {
  return ({ now }) => {
    const opening = nextOpening(availability, now);
    return opening === undefined ? undefined : opening - now;
  };
}

function viewIn({ facts, principal, now }: Values, capability: Capability, pending: Pending): StepView {
  return viewStep({ capability, facts, pending, principal, now });
}
