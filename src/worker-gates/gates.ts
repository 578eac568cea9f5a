import { dirname } from "node:path";
import { z } from "zod";
import { protectionOf } from "../catalog/protected-places.js";
import { RumoError } from "../model/diagnostic.js";
import { isRecord } from "../model/facts.js";
import { nearest } from "../model/nearest.js";
import type { Readiness, Registration, WorkerOutcome, WorkerPlan, WorkerReport, WorkerSpec } from "../model/worker.js";
import type { Context } from "../operations/context.js";
import type { Identity } from "../operations/identity.js";
import { invalidOption, tenantOf } from "../operations/identity.js";
import { judgeReadiness, judgeWorkerPlan } from "../policy/worker/gates.js";
import { judgeOutcome } from "../policy/worker/outcome.js";
import { type Calibration, calibrate } from "./calibration.js";
import { countLines } from "./count-lines.js";
import { judgeLineBudget, type LineBudget, type LineThresholds, thresholdsOf } from "./line-budget.js";
import { applyRegistration, findEntry, planRegistration } from "./registry.js";

export const workerReport = z.object({
  runId: z.string().min(1),
  touchedFiles: z.array(z.string().min(1)).optional(),
  markers: z.array(z.object({ label: z.string(), ok: z.boolean() })).optional(),
  outputBytes: z.number().min(0).optional(),
});

/** The folder that a spec's `cwd` is relative to. */
export function projectFolder(context: Context): string {
  const file = context.catalogs.inForceIfAny?.catalog.file;
  return file === undefined ? process.cwd() : dirname(file);
}

export async function readiness(_context: Context, spec: WorkerSpec): Promise<Readiness> {
  return judgeReadiness(specOf(spec));
}

export async function planWork(context: Context, spec: WorkerSpec): Promise<WorkerPlan> {
  const protection = protectionOf(projectFolder(context), context.catalogs.inForceIfAny?.catalog, context.storage.db);
  return judgeWorkerPlan(specOf(spec), protection);
}

export async function register(
  { storage }: Context,
  spec: WorkerSpec,
  options: Identity & { apply?: boolean | undefined },
): Promise<Registration> {
  const tenant = tenantOf(options);
  const stored = await findEntry((await storage.memoryIfAny())?.store, tenant, specOf(spec).runId);
  const planned = planRegistration(spec, stored?.entry, new Date());
  if (options.apply !== true || planned.decision === "blocked") return planned;
  return applyRegistration((await storage.memory()).store, tenant, spec);
}

export async function outcome(context: Context, report: WorkerReport, identity: Identity): Promise<WorkerOutcome> {
  const checked = reportOf(report);
  const stored = await findEntry((await context.storage.memoryIfAny())?.store, tenantOf(identity), checked.runId);
  return judgeOutcome(stored?.entry, checked, projectFolder(context));
}

export async function calibration(
  { catalogs, storage, observesCalls }: Context,
  identity: Identity,
): Promise<Calibration> {
  const { catalog, policy } = catalogs.inForce;
  const durable = storage.db !== ":memory:";
  return calibrate({ catalog, policy, tenant: tenantOf(identity), durable, telemetry: observesCalls });
}

export async function lineBudget(
  _context: Context,
  paths: readonly string[],
  thresholds: Partial<LineThresholds>,
): Promise<LineBudget> {
  const checked = thresholdsOf(thresholds);
  if (!Array.isArray(paths) || paths.length === 0) throw invalidOption("paths", "must name a file or a folder");
  return judgeLineBudget(await countLines(paths), checked);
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
