import type { RunEvent } from "../../model/events.js";
import { mentionOf } from "../../model/grant.js";
import { withWholeConfirmations } from "../../model/parts.js";
import type { Plan } from "../../model/plan.js";
import type { RunExplanation } from "../../model/run-explanation.js";
import { isToolCall, type RunState, toolOf } from "../state/run-state.js";
import type { Vault } from "../vault.js";
import { isoTime, ValueReader, withoutAbsent } from "./values.js";

type Confirmations = {
  -readonly [Key in keyof RunExplanation["confirmations"][number]]: RunExplanation["confirmations"][number][Key];
}[];

/** All of a run's explanation that its own events hold. */
export function viewExplanation(
  state: RunState,
  events: readonly RunEvent[],
  vault: Vault | undefined,
  planned: Pick<RunExplanation, "input" | "planning" | "replanning" | "reproduction" | "timeline">,
): RunExplanation {
  const values = new ValueReader(vault);
  const { created, root } = state;
  const started = events.find((event) => event.type === "PLAN_STARTED");
  const plan = root.plan as Plan;
  return withoutAbsent({
    runId: state.runId,
    goalId: created.goalId,
    tool: isToolCall(state) ? toolOf(state) : undefined,
    status: state.status,
    requestedBy: created.principal,
    requestedAt: isoTime(created.at),
    context: created.context === undefined ? undefined : values.value(created.context),
    ...planned,
    steps: [root, ...(state.items ?? [])].flatMap((track) =>
      track.steps.map(({ id, capabilityId, status, planned: step, startedAt, endedAt, calls, policies }) =>
        withoutAbsent({
          id,
          capabilityId,
          status,
          item: track.item,
          estimatedMs: step?.latencyMs ?? 0,
          actualMs: startedAt === undefined || endedAt === undefined ? undefined : endedAt - startedAt,
          calls,
          policies,
        }),
      ),
    ),
    latency: {
      estimatedMs: (started ? state.plan(started.plan) : plan).estimate.latencyMs,
      actualMs: timeAtWork(events),
    },
    confirmations: confirmationsIn(events),
    replans: events
      .filter((event) => event.type === "PLAN_REPLANNED" || event.type === "BRANCH_TAKEN")
      .map(({ at, reason, item, oldPlanId, newPlanId, changedSteps }) =>
        withoutAbsent({ at: isoTime(at), reason, item, oldPlanId, newPlanId, changedSteps }),
      ),
    reviews: events
      .filter((event) => event.type === "REVIEW_SETTLED")
      .map(({ at, by, decision, reason, stepId }) =>
        withoutAbsent({ at: isoTime(at), by, decision, reason: values.text(reason), stepId }),
      ),
    pins: plan.pins,
    versions: created.versions,
  });
}

/** The run's length without the waits for people. */
function timeAtWork(events: readonly RunEvent[]): number {
  let total = 0;
  events.forEach((event, index) => {
    const previous = events[index - 1];
    if (previous !== undefined && previous.type !== "RUN_WAITING") total += event.at - previous.at;
  });
  return total;
}

function confirmationsIn(events: readonly RunEvent[]): RunExplanation["confirmations"] {
  const confirmations: Confirmations = [];
  for (const event of withWholeConfirmations(events)) {
    const latest = confirmations.at(-1);
    if (event.type === "CONFIRMATION_REQUESTED") {
      const capabilityIds = [...new Set(event.writes.map((write) => write.capabilityId))];
      confirmations.push({ gate: event.gate, fingerprint: event.fingerprint, capabilityIds, approvedBy: [] });
    }
    if (latest === undefined) continue;
    if (event.type === "CONFIRMATION_APPROVED") latest.approvedBy = [...latest.approvedBy, event.by];
    if (event.type === "CONFIRMATION_APPROVED" && event.grant !== undefined) latest.grant = mentionOf(event.grant);
    if (event.type === "CONFIRMATION_REJECTED") latest.rejectedBy = event.by;
    if (event.type === "CONFIRMATION_VOIDED") latest.voided = event.reason;
  }
  return confirmations;
}
