import { dirname } from "node:path";
import { z } from "zod";
import { protectionOf } from "../catalog/protected-places.js";
import { RumoError } from "../model/diagnostic.js";
import { isRecord } from "../model/facts.js";
import { nearest } from "../model/nearest.js";
import type { Readiness, Registration, WorkerOutcome, WorkerPlan, WorkerReport, WorkerSpec } from "../model/worker.js";
import { invalidOption, tenantOf } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import { judgeReadiness, judgeWorkerPlan } from "../policy/worker/gates.js";
import { judgeOutcome } from "../policy/worker/outcome.js";
import { type Calibration, calibrate } from "./calibration.js";
import { countLines } from "./count-lines.js";
import { judgeLineBudget, type LineBudget, type LineThresholds, thresholdsOf } from "./line-budget.js";
import { applyRegistration, findEntry, planRegistration } from "./registry.js";

/** Checks around handing work to a worker agent. Each only reports: none starts or stops anything. */
export interface WorkerGates {
  readiness(spec: WorkerSpec): Promise<Readiness>;
  plan(spec: WorkerSpec): Promise<WorkerPlan>;
  /** Stores the spec only with `apply`. */
  register(spec: WorkerSpec, options?: { apply?: boolean; tenant?: string }): Promise<Registration>;
  outcome(report: WorkerReport, options?: { tenant?: string }): Promise<WorkerOutcome>;
  calibrate(options?: { tenant?: string }): Promise<Calibration>;
  lineBudget(paths: readonly string[], thresholds?: Partial<LineThresholds>): Promise<LineBudget>;
}

export const workerReport = z.object({
  runId: z.string().min(1),
  touchedFiles: z.array(z.string().min(1)).optional(),
  markers: z.array(z.object({ label: z.string(), ok: z.boolean() })).optional(),
  outputBytes: z.number().min(0).optional(),
});

/** The folder that a spec's `cwd` is relative to. */
export function projectFolder(workspace: Workspace): string {
  const file = workspace.compiledIfAny?.catalog.file;
  return file === undefined ? process.cwd() : dirname(file);
}

export function workerGates(workspace: Workspace): WorkerGates {
  return {
    readiness: async (spec) => judgeReadiness(specOf(spec)),

    async plan(spec) {
      const protection = protectionOf(projectFolder(workspace), workspace.compiledIfAny?.catalog, workspace.db);
      return judgeWorkerPlan(specOf(spec), protection);
    },

    async register(spec, options = {}) {
      const tenant = tenantOf(options);
      const stored = await findEntry((await workspace.memoryIfAny())?.store, tenant, specOf(spec).runId);
      const planned = planRegistration(spec, stored?.entry, new Date());
      if (options.apply !== true || planned.decision === "blocked") return planned;
      return applyRegistration((await workspace.memory()).store, tenant, spec);
    },

    async outcome(given, options) {
      const report = reportOf(given);
      const stored = await findEntry((await workspace.memoryIfAny())?.store, tenantOf(options), report.runId);
      return judgeOutcome(stored?.entry, report, projectFolder(workspace));
    },

    async calibrate(options) {
      const { catalog, policy } = workspace.compiled;
      const durable = workspace.db !== ":memory:";
      return calibrate({
        catalog,
        policy,
        tenant: tenantOf(options),
        durable,
        telemetry: workspace.options.estimates !== "declared",
      });
    },

    async lineBudget(paths, thresholds = {}) {
      const checked = thresholdsOf(thresholds);
      if (!Array.isArray(paths) || paths.length === 0) throw invalidOption("paths", "must name a file or a folder");
      return judgeLineBudget(await countLines(paths), checked);
    },
  };
}

function specOf(spec: unknown): WorkerSpec {
  if (isRecord(spec)) return spec;
  throw new RumoError("invalid", "INVALID_SPEC", "A worker spec must be an object, with fields such as cwd and files.");
}

/** A report may carry fields of its own, but a misspelt `markers` would turn a failure into a pass. */
function misspeltFields(given: unknown): string[] {
  const known = Object.keys(workerReport.shape);
  const fields = isRecord(given) ? Object.keys(given) : [];
  const absent = known.filter((field) => !fields.includes(field));
  return fields.flatMap((field) => {
    const meant = known.includes(field) ? undefined : nearest(field, absent);
    return meant === undefined ? [] : `${field}: Unknown field. Did you mean "${meant}"?`;
  });
}

function reportOf(given: unknown): WorkerReport {
  const parsed = workerReport.safeParse(given);
  const misspelt = misspeltFields(given);
  if (parsed.success && misspelt.length === 0) return parsed.data;
  const invalid = (parsed.error?.issues ?? []).map(
    ({ path, message }) => `${path.join(".") || "The report"}: ${message}`,
  );
  const diagnostics = [...misspelt, ...invalid].map((message) => ({ code: "INVALID_REPORT", message }));
  throw new RumoError("invalid", "INVALID_REPORT", diagnostics.map(({ message }) => message).join("; "), diagnostics);
}
