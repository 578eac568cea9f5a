import type { PlanningResult } from "../../model/planning.js";
import type { ConfirmationWrite, RunStatus, RunStep } from "../../model/run.js";
import type { SimulatedStep, Simulation } from "../../model/simulation.js";
import type { Session } from "../session.js";
import { viewRun } from "./run.js";
import { withoutAbsent } from "./values.js";

const NO_IMPACT = { entities: 0, records: 0, tenants: 0, systems: 0 };

/** `session` is where the simulated run stopped. Without one there was no plan. */
export function viewSimulation(planning: PlanningResult, supposed: readonly string[], session?: Session): Simulation {
  const run = session && viewRun(session.state, session.vault);
  const writes = run?.confirmation?.writes ?? [];
  const byStep = new Map(writes.map((write) => [write.stepId, write]));
  const requiresConfirmation = (session?.state.openConfirmation?.request.confirmations.length ?? 0) > 0;
  return withoutAbsent({
    mode: "SIMULATION",
    verdict: verdictOf(run?.status, requiresConfirmation),
    status: planning.status,
    planning,
    supposed,
    steps: run?.steps.map((step) => viewStep(step, byStep.get(step.id))) ?? [],
    items: run?.items,
    impact: {
      ...(run?.confirmation?.blastRadius ?? NO_IMPACT),
      irreversible: writes.filter((write) => write.effect === "irreversible").length,
    },
    requiresConfirmation,
    roles: run?.confirmation?.roles ?? [],
    replans: run?.replans ?? 0,
    error: run?.error,
    outputs: run?.outputs ?? {},
  });
}

function verdictOf(status: RunStatus | undefined, requiresConfirmation: boolean): Simulation["verdict"] {
  if (status === undefined) return "NO_PLAN";
  if (status === "FAILED" || status === "CANCELLED") return "WOULD_FAIL";
  if (status === "REQUIRES_REVIEW") return "WOULD_NEED_REVIEW";
  return requiresConfirmation || status === "WAITING_HUMAN" ? "WOULD_ASK" : "WOULD_PROCEED";
}

function viewStep(step: RunStep, write: ConfirmationWrite | undefined): SimulatedStep {
  return withoutAbsent({
    id: step.id,
    capabilityId: step.capabilityId,
    effect: step.effect,
    outcome: outcomeOf(step, write),
    item: step.item,
    summary: write?.summary,
    resources: write?.resources,
    input: write?.input,
    result: write?.dryRun === undefined ? step.error?.message : write.dryRun.result,
  });
}

function outcomeOf({ status }: RunStep, write: ConfirmationWrite | undefined): SimulatedStep["outcome"] {
  if (write?.dryRun !== undefined) return write.dryRun.ok ? "dryRun" : "failed";
  if (status === "SKIPPED") return "skipped";
  if (status === "FAILED") return "failed";
  return status === "COMPLETED" || status === "WITHDRAWN" ? "read" : "notCalled";
}
