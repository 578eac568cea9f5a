import type { Plan } from "../../model/plan.js";
import { hasEnded, type RunStatus, type Trigger } from "../../model/run.js";
import { type DurationSummary, Durations, ratio } from "./durations.js";
import type { RunFigures } from "./run-figures.js";

export interface EstimateAgainstActual {
  runs: number;
  estimated: number;
  actual: number;
  /** Actual over estimated. */
  ratio: number | null;
}

/** docs/audit.md defines each. A rate is `null` when there is nothing to divide by. */
export interface RunMetrics {
  runs: number;
  byStatus: Partial<Record<RunStatus, number>>;
  planning: {
    generationLatencyMs: DurationSummary;
    evaluationLatencyMs: DurationSummary;
    selectionAccuracy: number | null;
    successRate: number | null;
    replanningRate: number | null;
    invalidations: { total: number; byReason: Partial<Record<Trigger, number>> };
    averagePlanLength: number | null;
    parallelismRatio: number | null;
    criticalPathMs: DurationSummary;
    latencyMs: EstimateAgainstActual;
    cost: EstimateAgainstActual;
    fallbackRate: number | null;
  };
  optimization: {
    llmAvoidance: number | null;
    llmCallsPerPlan: number | null;
    costSaved: number;
    latencySavedMs: { byChoice: number; byParallelism: number };
    evidenceReused: number;
    failedExecutionsAvoided: { repaired: number; stoppedBeforeWriting: number };
  };
}

export class Totals {
  private readonly byStatus: RunMetrics["byStatus"] = {};
  private readonly byReason: Partial<Record<Trigger, number>> = {};
  private readonly generation = new Durations();
  private readonly evaluation = new Durations();
  private readonly criticalPath = new Durations();
  private readonly runs = { all: 0, ended: 0, replanned: 0, fellBack: 0, withoutModel: 0, repaired: 0, stopped: 0 };
  private readonly plans = { count: 0, steps: 0, workMs: 0, latencyMs: 0 };
  private readonly compared = { runs: 0, estimatedMs: 0, actualMs: 0, estimatedCost: 0, actualCost: 0 };
  private readonly saved = { cost: 0, byChoice: 0, byParallelism: 0 };
  private modelCalls = 0;
  private evidenceReused = 0;

  add(run: RunFigures): void {
    const { runs } = this;
    runs.all += 1;
    runs.ended += Number(hasEnded(run.status));
    runs.replanned += Number(run.replans > 0);
    runs.fellBack += Number(run.fellBack);
    runs.withoutModel += Number(run.planningModelCalls === 0);
    runs.repaired += Number(run.status === "COMPLETED" && run.replans > 0);
    runs.stopped += Number(run.stoppedBeforeWriting);
    this.byStatus[run.status] = (this.byStatus[run.status] ?? 0) + 1;
    this.modelCalls += run.planningModelCalls + run.stepModelCalls;
    this.evidenceReused += run.evidenceReused;
    for (const reason of run.invalidations) this.byReason[reason] = (this.byReason[reason] ?? 0) + 1;
    for (const { ms, plansRanked } of run.plannings) {
      this.generation.add(ms);
      this.evaluation.add(ms / plansRanked);
    }
    if (run.firstPlan !== undefined) this.addPlan(run, run.firstPlan);
  }

  private addPlan(run: RunFigures, { estimate, steps, each }: Plan): void {
    const { plans, compared, saved } = this;
    plans.count += 1;
    plans.steps += steps.length + (each?.item.steps.length ?? 0);
    plans.workMs += estimate.workMs;
    plans.latencyMs += estimate.latencyMs;
    this.criticalPath.add(estimate.latencyMs);
    // The estimate of a plan with items cannot know how many there will be.
    if (run.status !== "COMPLETED" || each !== undefined) return;

    compared.runs += 1;
    compared.estimatedMs += estimate.latencyMs;
    compared.actualMs += run.activeMs;
    compared.estimatedCost += estimate.cost;
    compared.actualCost += run.cost;
    if (run.replans > 0) return;
    const other = run.runnerUp?.estimate ?? estimate;
    saved.cost += other.cost - estimate.cost;
    saved.byChoice += other.latencyMs - estimate.latencyMs;
    saved.byParallelism += Math.max(0, estimate.workMs - estimate.latencyMs);
  }

  result(): RunMetrics {
    const { runs, plans, compared, saved, byStatus, byReason } = this;
    const { COMPLETED: completed = 0, FAILED: failed = 0 } = byStatus;
    return {
      runs: runs.all,
      byStatus,
      planning: {
        generationLatencyMs: this.generation.summary(),
        evaluationLatencyMs: this.evaluation.summary(),
        selectionAccuracy: ratio(completed - runs.repaired, completed + failed - runs.stopped),
        successRate: ratio(completed, runs.ended),
        replanningRate: ratio(runs.replanned, runs.all),
        invalidations: { total: Object.values(byReason).reduce((sum, count) => sum + count, 0), byReason },
        averagePlanLength: ratio(plans.steps, plans.count),
        parallelismRatio: ratio(plans.workMs, plans.latencyMs),
        criticalPathMs: this.criticalPath.summary(),
        latencyMs: against(compared.runs, compared.estimatedMs, compared.actualMs),
        cost: against(compared.runs, compared.estimatedCost, compared.actualCost),
        fallbackRate: ratio(runs.fellBack, runs.all),
      },
      optimization: {
        llmAvoidance: ratio(runs.withoutModel, runs.all),
        llmCallsPerPlan: ratio(this.modelCalls, runs.all),
        costSaved: saved.cost,
        latencySavedMs: { byChoice: saved.byChoice, byParallelism: saved.byParallelism },
        evidenceReused: this.evidenceReused,
        failedExecutionsAvoided: { repaired: runs.repaired, stoppedBeforeWriting: runs.stopped },
      },
    };
  }
}

function against(runs: number, estimated: number, actual: number): EstimateAgainstActual {
  return { runs, estimated, actual, ratio: ratio(actual, estimated) };
}
