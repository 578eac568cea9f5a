import { noticeOf } from "../../calls/notice.js";
import { resultOf } from "../../calls/tool-answer.js";
import type { Constraint } from "../../model/constraint.js";
import type { RunEvent } from "../../model/events.js";
import type { Plan } from "../../model/plan.js";
import type { PlanningResult } from "../../model/planning.js";
import { isDenial, type Run } from "../../model/run.js";
import { phrasesIn } from "../../planner/explain/phrases.js";
import type { Denial } from "../../runs/denials/denial.js";
import { rolesAmong } from "../../runtime/confirmation/approvers.js";
import type { Session } from "../../runtime/session.js";
import { viewRun } from "../../runtime/view/run.js";
import type { CaseStatus } from "./schema.js";
import type { Sequence } from "./sequence.js";
import { type Cause, isUndecided, undecidedRules, undecidedSteps } from "./undecided.js";

/** How a case ended, in the terms of `expect`. */
export interface Ending {
  /** Each that is true of it, the most exact first. A denial has the same ones at planning and at run time. */
  statuses: readonly string[];
  /** Absent if nobody was asked. */
  roles?: readonly string[] | undefined;
  writes: Sequence;
  plan: Sequence;
  /** Under `each`, those of the items too. */
  constraintIds: readonly string[];
  policyIds?: readonly string[];
  codes?: readonly string[];
  outputs?: unknown;
  items?: Run["totals"];
  firstWriteAt?: number | undefined;
  reasons: readonly string[];
  /** The rules and steps that could not be evaluated. A slip in the case's data would otherwise pass for a refusal. */
  undecided?: readonly Cause[];
}

const DENIED: readonly CaseStatus[] = ["DENIED", "FAILED"];
const NO_PLAN: readonly CaseStatus[] = ["NO_PLAN", "FAILED"];
const NOTHING: Sequence = { steps: [], listed: [] };
const MOST_REASONS = 3;

export function denial(reasons: readonly string[]): Ending {
  return { statuses: DENIED, writes: NOTHING, plan: NOTHING, constraintIds: [], reasons };
}

export function endingOfPlanning(
  planning: PlanningResult,
  constraints: readonly Constraint[],
  isCall: boolean,
  denials: readonly Denial[],
): Ending {
  const { status, rejectedReasons } = planning;
  const constraintIds = brokenAmong(constraints, rejectedReasons);
  const isDenied = status === "DENIED" || (isCall && status !== "BUDGET_EXCEEDED");
  const unplanned = constraintIds.length > 0 ? [...DENIED, "NO_PLAN"] : NO_PLAN;
  const statuses = isDenied ? DENIED : [...unplanned, ...(status === "REQUIRES_REVIEW" ? [status] : [])];
  const undecided = undecidedRules(denials);
  return {
    ...denial(undecided.length > 0 ? [] : rejectedReasons.slice(0, MOST_REASONS)),
    statuses,
    constraintIds,
    policyIds: denials.flatMap(({ rules }) => rules),
    codes: [status === "DENIED" ? "POLICY_DENIED" : status],
    undecided,
  };
}

/** The planner names a broken constraint only in its reasons. */
export function brokenAmong(constraints: readonly Constraint[], reasons: readonly string[]): string[] {
  const { constraintBroken } = phrasesIn("en");
  const isBroken = ({ id, expression }: Constraint): boolean =>
    reasons.some((reason) => reason.includes(constraintBroken(id, expression)));
  return constraints.filter(isBroken).map(({ id }) => id);
}

export function endingOfRun({ state, vault }: Session, plan: Plan, events: readonly RunEvent[]): Ending {
  const run = viewRun(state, vault);
  const errors = [run.error, ...(run.items ?? []).map(({ error }) => error)].filter((error) => error !== undefined);
  const sent = events.flatMap((event) => (event.type === "PLAN_STEP_STARTED" && event.write ? event : []));
  const mayHaveWritten = (stepId: string): boolean => {
    const { status, doubt, unaccounted, partial } = state.step(stepId);
    return Boolean(status === "COMPLETED" || doubt || unaccounted || partial);
  };
  const steps = run.steps.map((step) => ({ ...step, dependsOn: step.dependsOn.concat(step.compensates ?? []) }));
  const asked = state.latestConfirmation?.request;
  return {
    statuses: statusesOf(run),
    roles: asked && rolesAmong(asked.confirmations),
    writes: { steps, listed: [...new Set(sent.map(({ stepId }) => stepId))].filter(mayHaveWritten) },
    plan: sequenceOf(plan),
    constraintIds: [...new Set(errors.flatMap(({ constraintId }) => constraintId ?? []))],
    policyIds: events.flatMap((event) =>
      event.type === "STEP_DENIED" && event.code === "POLICY_DENIED" ? event.rules : [],
    ),
    codes: errors.map(({ code }) => code),
    outputs: run.tool === undefined ? run.outputs : resultOf(run),
    items: run.totals,
    firstWriteAt: sent[0]?.at,
    reasons: messagesOf(errors.filter((error) => !isUndecided(error))),
    undecided: [...undecidedSteps(events, vault), ...undecidedRules(errors)],
  };
}

export function messagesOf(errors: readonly Cause[]): string[] {
  return [...new Set(errors.map(({ message }) => message))].slice(0, MOST_REASONS);
}

function statusesOf(run: Run): readonly string[] {
  const { status, error, writes, tool } = run;
  if (status === "REQUIRES_REVIEW") {
    if (tool !== undefined) return ["IN_DOUBT", status];
    return writes.some(({ outcome }) => outcome === "inDoubt") ? [status, "IN_DOUBT"] : [status];
  }
  if (status !== "FAILED") return [status];
  if (tool === undefined ? isDenial(error?.code) : noticeOf(run)?.rumo === "DENIED") return DENIED;
  return error?.code === "NO_PLAN" ? NO_PLAN : [status];
}

/** Under `each`: the steps that find the list, then an item's, then those of an item that is refused. */
function sequenceOf(plan: Plan): Sequence {
  const steps = [plan, plan.each?.item, plan.each?.otherwise].flatMap((part, index) =>
    (part?.steps ?? []).map(({ id, capabilityId, dependsOn }) => ({
      id: `${index} ${id}`,
      capabilityId,
      dependsOn: dependsOn.map((earlier) => `${index} ${earlier}`),
    })),
  );
  return { steps, listed: steps.map(({ id }) => id) };
}
