import type { Capability } from "../../model/capability.js";
import { sortedDistinct } from "../../policy/combination.js";
import { BARE_CONFIRMATION, type PolicyDecision } from "../../policy/decision.js";
import { judgeOnWholeLists } from "../../policy/guards.js";
import { checkGuards, judgeCondition, judgeStep, type StepView } from "../../policy/step.js";
import { approversOfChangedUndo } from "../confirmation/changed-undo.js";
import { meansTheSame } from "../confirmation/meaning.js";
import { vouchesForEarlier } from "../confirmation/vouching.js";
import { readSources } from "../repair/refresh.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { type Gathered, gather, viewOf, withTimeSetAside, withValues } from "./gather.js";
import { nameWithTwoValues } from "./same-values.js";

/** A step that nothing known stands against. Some of its facts may still be to come. */
export interface Allowed {
  verdict: "allowed";
  step: Step;
  capability: Capability;
  /** The facts that the call takes: for a write whose approval stands, those that were approved. */
  gathered: Gathered;
  view: StepView;
  decision: PolicyDecision & { resources?: readonly string[] };
}

export type Objection =
  /** Its `when` is false. */
  | { verdict: "branch" }
  /** Its `skipWhen` is true. */
  | { verdict: "skip" }
  /** Its input cannot be made. */
  | { verdict: "invalid"; message: string }
  | { verdict: "refused" | "unknown"; code: string; message: string; constraintId?: string };

export type Judgement = Allowed | Objection;

/** Puts one step, with the values at hand, before its conditions, its guards and policy. It changes nothing. */
export function judge(session: Session, step: Step, records = 1): Judgement {
  const capability = session.capabilityOf(step);
  if (capability === undefined)
    return { verdict: "invalid", message: `"${step.capabilityId}" is no longer in the catalog.` };

  const current = currentFacts(session, step);
  if (current.problem !== undefined) return { verdict: "invalid", message: current.problem };
  // A write in doubt may have changed what its guards read. It is the same write again, so only policy is asked.
  if (step.doubt) return askPolicy(session, step, capability, withValues(session, current, step.used), records);

  const split = nameWithTwoValues(session, step);
  if (split !== undefined) {
    const message = `"${split}" has two values, so what was checked may not be what "${capability.id}" would act on.`;
    return { verdict: "refused", code: "CONSTRAINT_VIOLATED", message };
  }

  const currentView = viewOf(session, capability, current);
  // What a compensation holds was read before its write. Its guards and conditions wait for what is there now.
  const isJudgedLater = step.compensates !== undefined && readSources(session, step).length > 0;
  const objection = isJudgedLater ? undefined : objectionTo(step, currentView);
  if (objection !== undefined) return objection;

  const fresh = askPolicy(session, step, capability, current, records, currentView);
  return (fresh.verdict === "allowed" && asApproved(session, fresh, records)) || fresh;
}

/**
 * The write with the values that were approved, if it means the same and passes the same rules as with fresh ones.
 * Otherwise it takes the fresh values, which its approval does not cover, and so it asks again.
 */
function asApproved(session: Session, fresh: Allowed, records: number): Allowed | undefined {
  const { step, capability, gathered } = fresh;
  if (!step.grant?.frozen) return undefined;
  const { facts } = step.grant.write;
  const approved = withValues(session, gathered, facts);
  if (approved === gathered) return undefined;
  const timeless = withTimeSetAside(session, step, gathered, facts);
  if (!meansTheSame(session, capability, approved, timeless)) return undefined;

  const judged = askPolicy(session, step, capability, approved, records);
  if (judged.verdict !== "allowed") return undefined;
  const readings = { step, capability, earlier: approved, fresh: timeless };
  if (!vouchesForEarlier(session, readings, (view) => objectionTo(step, view) === undefined)) return undefined;
  return fresh.decision.confirmations.every((role) => judged.decision.confirmations.includes(role))
    ? judged
    : undefined;
}

function currentFacts(session: Session, step: Step): Gathered {
  const gathered = gather(session, step);
  // The reply of a write in doubt is lost, so its check goes without it.
  return step.verifies?.doubt ? { ...gathered, pending: undefined } : gathered;
}

export function objectionTo(step: Step, view: StepView): Objection | undefined {
  const { capability } = view;
  if (view.problem !== undefined) return { verdict: "invalid", message: view.problem };

  // No other provider can stand in for a check or a compensation, so their `when` is no branch.
  if (capability.when !== undefined && step.verifies === undefined && step.compensates === undefined) {
    const applies = step.isWrite
      ? judgeOnWholeLists(capability.when, view)
      : judgeCondition(capability.when, view.scope, view.pending);
    if (applies.truth === "false") return { verdict: "branch" };
    if (applies.truth === "unknown") return undecided("when", capability, applies.reason);
    // Guards on a side that may not be taken have nothing to say yet.
    if (applies.truth === "pending") return undefined;
  }
  if (capability.skipWhen !== undefined && step.verifies === undefined) {
    const done = judgeOnWholeLists(capability.skipWhen, view);
    if (done.truth === "true") return { verdict: "skip" };
    if (done.truth === "unknown") return undecided("skipWhen", capability, done.reason);
    if (done.truth === "pending") return undefined;
  }
  const guards = checkGuards(view);
  if (guards.truth === "false") {
    return {
      verdict: "refused",
      code: "CONSTRAINT_VIOLATED",
      message: guards.message,
      constraintId: guards.constraintId,
    };
  }
  if (guards.truth === "unknown") {
    return {
      verdict: "unknown",
      code: "CONSTRAINT_UNKNOWN",
      message: guards.message,
      constraintId: guards.constraintId,
    };
  }
  return undefined;
}

function undecided(key: string, capability: Capability, reason: string): Objection {
  const message = `The "${key}" of "${capability.id}" cannot be decided: ${reason}`;
  return { verdict: "unknown", code: "CONDITION_UNKNOWN", message };
}

export function askPolicy(
  session: Session,
  step: Step,
  capability: Capability,
  gathered: Gathered,
  records: number,
  view: StepView = viewOf(session, capability, gathered),
): Judgement {
  const { catalog, policy } = session.world;
  const agentId = step.planned?.agentId;
  const agent = agentId === undefined ? undefined : catalog.agents.get(agentId);
  if (agentId !== undefined && agent === undefined)
    return denied(capability, `the agent "${agentId}" is not registered.`);
  if (session.state.revoked) return denied(capability, "the requester's authority was revoked.");

  const untrusted = gathered.untrusted || (gathered.pending === undefined ? false : undefined);
  const decision = judgeStep(view, policy, { agent, records, reusedEvidence: false, untrusted });
  const undecidable = decision.outcome === "conditional" && gathered.pending === undefined;
  if (decision.outcome === "deny" || undecidable) return denied(capability, decision.reason ?? "no policy permits it.");
  const approvers = approversOfChangedUndo(session, step) ?? approversOfCorrection(session, step);
  if (approvers === undefined) return { verdict: "allowed", step, capability, gathered, view, decision };
  const confirmations = sortedDistinct([...decision.confirmations, ...approvers]);
  return { verdict: "allowed", step, capability, gathered, view, decision: { ...decision, confirmations } };
}

/** Only a person can say that the earlier write did not happen, so that this one does not repeat it. */
function approversOfCorrection({ state }: Session, step: Step): readonly string[] | undefined {
  const corrects = state.created.corrects !== undefined && step.isWrite && step.compensates === undefined;
  return corrects ? [BARE_CONFIRMATION] : undefined;
}

function denied(capability: Capability, reason: string): Objection {
  return { verdict: "refused", code: "POLICY_DENIED", message: `Policy denies "${capability.id}": ${reason}` };
}
