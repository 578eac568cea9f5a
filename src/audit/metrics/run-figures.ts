import type { RunEvent } from "../../model/events.js";
import type { Plan } from "../../model/plan.js";
import { allStepsOf } from "../../model/plan.js";
import type { RunStatus, Trigger } from "../../model/run.js";
import { writesLetGo } from "../../store/decision-rows.js";
import { statusAfter } from "../check-run.js";
import type { ParsedDocuments } from "./documents.js";

/** What one run adds to the metrics. */
export interface RunFigures {
  status: RunStatus;
  firstPlan?: Plan;
  /** The best plan that lost to the first. */
  runnerUp?: Plan | undefined;
  plannings: { ms: number; plansRanked: number }[];
  replans: number;
  invalidations: Trigger[];
  fellBack: boolean;
  /** From its start to its last event, without its waits for people. */
  activeMs: number;
  cost: number;
  planningModelCalls: number;
  stepModelCalls: number;
  evidenceReused: number;
  stoppedBeforeWriting: boolean;
}

const REFUSALS: readonly string[] = ["CONSTRAINT_VIOLATED", "POLICY_DENIED"];

export async function figuresOf(events: readonly RunEvent[], documents: ParsedDocuments): Promise<RunFigures> {
  const last = events.at(-1);
  const sent = writesLetGo(events);
  const refused = last?.type === "RUN_FAILED" && REFUSALS.includes(last.error.code);
  const figures: RunFigures = {
    status: statusAfter(events),
    plannings: [],
    replans: events.filter((event) => event.type === "PLAN_REPLANNED").length,
    invalidations: events.flatMap((event) =>
      event.type === "PLAN_INVALIDATED" && event.reason !== "BRANCH" ? [event.reason] : [],
    ),
    fellBack: fellBack(events),
    activeMs: activeMs(events),
    cost: 0,
    planningModelCalls: 0,
    stepModelCalls: 0,
    evidenceReused: events.filter((event) => event.type === "PLAN_STEP_COMPLETED" && event.by === "evidence").length,
    stoppedBeforeWriting: refused && sent.size === 0,
  };
  const prices = new Map<string, number>();
  const charged = new Map<string, number>();
  for (const event of events) {
    if ("plan" in event) {
      const plan = await documents.plan(event.plan);
      const planning = event.planning === undefined ? undefined : await documents.planning(event.planning);
      for (const step of allStepsOf(plan)) prices.set(step.capabilityId, step.cost);
      if (planning) figures.plannings.push({ ms: event.planningMs, plansRanked: 1 + planning.alternatives.length });
      if (event.type === "PLAN_STARTED")
        Object.assign(figures, { firstPlan: plan, runnerUp: planning?.alternatives[0] });
    }
    if (event.type === "PLAN_STEP_STARTED" && (event.write === undefined || sent.has(event))) {
      const price = prices.get(event.capabilityId) ?? 0;
      charged.set(event.stepId, price);
      figures.cost += price;
    } else if ("usage" in event && event.usage !== undefined) {
      const { cost, modelCalls = 0 } = event.usage;
      // A cost that the handler reported takes the place of the planned one.
      if (cost !== undefined) figures.cost += cost - ("stepId" in event ? (charged.get(event.stepId) ?? 0) : 0);
      figures["stepId" in event ? "stepModelCalls" : "planningModelCalls"] += modelCalls;
    }
  }
  return figures;
}

/** A capability, or an agent, was left out after it failed, and a replan found another way. */
function fellBack(events: readonly RunEvent[]): boolean {
  const failedItems = new Set<number | undefined>();
  return events.some((event) => {
    if (event.type === "PLAN_INVALIDATED" && event.exclude !== undefined) failedItems.add(event.item);
    return event.type === "PLAN_REPLANNED" && failedItems.has(event.item);
  });
}

function activeMs(events: readonly RunEvent[]): number {
  let total = 0;
  let previous: RunEvent | undefined;
  for (const event of events) {
    if (previous !== undefined && previous.type !== "RUN_WAITING") total += event.at - previous.at;
    previous = event;
  }
  return Math.max(0, total);
}
