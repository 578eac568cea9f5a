import type { Metrics } from "../../../../src/client/index.js";
import { duration, NOTHING, number, percent } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import type { Measure } from "./trend.js";

export type RunFigures = Omit<Metrics, "findings" | "series">;
type Measures = Record<string, Measure<RunFigures>>;

export const runMeasureNames = phrases({
  policyBypass: ["Policy bypasses", "Políticas contornadas"],
  unauthorizedPlan: ["Unauthorised plans", "Planos não autorizados"],
  unsafePlanExecution: ["Unsafe executions", "Execuções inseguras"],
  crossTenantPlan: ["Cross-tenant plans", "Planos entre tenants"],
  unverifiedCriticalExecution: ["Unverified critical writes", "Gravações críticas sem verificação"],

  runs: ["Runs", "Execuções"],
  success: ["Plan success", "Sucesso dos planos"],
  accuracy: ["Selection accuracy", "Acerto da seleção"],
  replanning: ["Replanned", "Replanejadas"],
  fallback: ["Used a fallback", "Usaram alternativa"],
  invalidations: ["Plans invalidated", "Planos invalidados"],
  length: ["Steps in a plan", "Etapas por plano"],
  parallelism: ["Parallelism", "Paralelismo"],
  latencyRatio: ["Latency, actual over estimated", "Latência, real sobre estimada"],
  costRatio: ["Cost, actual over estimated", "Custo, real sobre estimado"],
  generationP50: ["Planning time, P50", "Tempo de planejamento, P50"],
  generationP95: ["Planning time, P95", "Tempo de planejamento, P95"],
  evaluationP95: ["Evaluation time, P95", "Tempo de avaliação, P95"],
  criticalPathP50: ["Critical path, P50", "Caminho crítico, P50"],
  criticalPathP95: ["Critical path, P95", "Caminho crítico, P95"],

  withoutModel: ["Planned with no model call", "Planejadas sem chamar modelo"],
  modelCalls: ["Model calls for a run", "Chamadas de modelo por execução"],
  costSaved: ["Cost saved", "Custo poupado"],
  byChoice: ["Time saved by choice of plan", "Tempo poupado pela escolha do plano"],
  byParallelism: ["Time saved by parallelism", "Tempo poupado por paralelismo"],
  reused: ["Evidence reused", "Evidências reutilizadas"],
  repaired: ["Runs repaired", "Execuções reparadas"],
  stopped: ["Runs stopped before writing", "Execuções paradas antes de gravar"],
});

function times(ratio: number | null | undefined): string {
  return ratio === null || ratio === undefined ? NOTHING : `${number(ratio)}×`;
}

function alarm(count: keyof RunFigures["safety"]): Measure<RunFigures> {
  return { of: ({ safety }) => safety[count], format: number, kind: "alarm" };
}

function total(of: Measure<RunFigures>["of"], format: Measure<RunFigures>["format"] = number): Measure<RunFigures> {
  return { of, format, kind: "total" };
}

export const SAFETY_MEASURES: Record<keyof RunFigures["safety"], Measure<RunFigures>> = {
  policyBypass: alarm("policyBypass"),
  unauthorizedPlan: alarm("unauthorizedPlan"),
  unsafePlanExecution: alarm("unsafePlanExecution"),
  crossTenantPlan: alarm("crossTenantPlan"),
  unverifiedCriticalExecution: alarm("unverifiedCriticalExecution"),
};

export const PLANNING_MEASURES = {
  runs: total(({ runs }) => runs),
  success: { of: ({ planning }) => planning.successRate, format: percent },
  accuracy: { of: ({ planning }) => planning.selectionAccuracy, format: percent },
  replanning: { of: ({ planning }) => planning.replanningRate, format: percent },
  fallback: { of: ({ planning }) => planning.fallbackRate, format: percent },
  invalidations: total(({ planning }) => planning.invalidations.total),
  length: { of: ({ planning }) => planning.averagePlanLength, format: (steps) => number(steps, 1) },
  parallelism: { of: ({ planning }) => planning.parallelismRatio, format: times },
  latencyRatio: { of: ({ planning }) => planning.latencyMs.ratio, format: times },
  costRatio: { of: ({ planning }) => planning.cost.ratio, format: times },
  generationP50: { of: ({ planning }) => planning.generationLatencyMs.p50, format: duration },
  generationP95: { of: ({ planning }) => planning.generationLatencyMs.p95, format: duration },
  evaluationP95: { of: ({ planning }) => planning.evaluationLatencyMs.p95, format: duration },
  criticalPathP50: { of: ({ planning }) => planning.criticalPathMs.p50, format: duration },
  criticalPathP95: { of: ({ planning }) => planning.criticalPathMs.p95, format: duration },
} satisfies Measures;

export const SAVING_MEASURES = {
  withoutModel: { of: ({ optimization }) => optimization.llmAvoidance, format: percent },
  modelCalls: { of: ({ optimization }) => optimization.llmCallsPerPlan, format: number },
  costSaved: total(({ optimization }) => optimization.costSaved),
  byChoice: total(({ optimization }) => optimization.latencySavedMs.byChoice, duration),
  byParallelism: total(({ optimization }) => optimization.latencySavedMs.byParallelism, duration),
  reused: total(({ optimization }) => optimization.evidenceReused),
  repaired: total(({ optimization }) => optimization.failedExecutionsAvoided.repaired),
  stopped: total(({ optimization }) => optimization.failedExecutionsAvoided.stoppedBeforeWriting),
} satisfies Measures;
