import { type Capability, isWrite } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import type { WorkerHandler } from "../model/worker.js";
import type { PolicyEngine } from "../policy/decision.js";
import { absolute, isOutside } from "../policy/worker/paths.js";
import { mayGoUnconfirmed } from "./unconfirmed.js";

const WEIGHTS = { governance: 0.45, boundedness: 0.35, observability: 0.2 } as const;
const PASS_MARK = 70;
const LONG_RUNNING_MS = 60_000;
/** Of all writes, the share that may go without a confirmation. */
const FEW = 0.2;

export type Dimension = keyof typeof WEIGHTS;

export interface CalibrationCheck {
  id: string;
  dimension: Dimension;
  passed: boolean;
  /** On a failed check: what to do, and to which capabilities. */
  mend?: string;
  capabilityIds?: string[];
}

export interface Calibration {
  /** From 0 to 100, like each dimension. */
  score: number;
  dimensions: Record<Dimension, number>;
  recommendationCode: `agents-as-tools-calibration-${"strong" | `needs-${Dimension}`}`;
  checks: CalibrationCheck[];
  dispatchAllowed: false;
}

export interface Setting {
  catalog: Catalog;
  policy: PolicyEngine;
  tenant: string;
  /** Runs are kept on disk. */
  durable: boolean;
  /** Calls are observed. */
  telemetry: boolean;
}

/** Scores what the capabilities declare. Their names play no part. */
export function calibrate(setting: Setting): Calibration {
  const checks = checksOf(setting);
  const names = Object.keys(WEIGHTS) as Dimension[];
  const shareOf = (dimension: Dimension): number => {
    const own = checks.filter((check) => check.dimension === dimension);
    return (100 * own.filter((check) => check.passed).length) / own.length;
  };
  const weak = names.find((dimension) => shareOf(dimension) < PASS_MARK);
  return {
    score: Math.round(names.reduce((sum, dimension) => sum + WEIGHTS[dimension] * shareOf(dimension), 0)),
    dimensions: Object.fromEntries(names.map((name) => [name, Math.round(shareOf(name))])) as Calibration["dimensions"],
    recommendationCode: weak ? `agents-as-tools-calibration-needs-${weak}` : "agents-as-tools-calibration-strong",
    checks,
    dispatchAllowed: false,
  };
}

function checksOf({ catalog, policy, tenant, durable, telemetry }: Setting): CalibrationCheck[] {
  const all = [...catalog.capabilities.values()];
  const writes = all.filter(isWrite);
  const workers = all.filter((capability) => capability.run?.kind === "worker");
  const unconfirmed = mayGoUnconfirmed(catalog, policy, tenant);
  const bypassing = writes.filter(unconfirmed);
  return [
    fact(
      "governance",
      "budgets",
      hasBudget(catalog),
      "Set a goal's maxCost, limits.maxTokens, a quota or a budget pool.",
    ),
    fact("governance", "checkpoints", durable, "Keep runs in a database on disk, not in :memory:."),
    none(
      "governance",
      "executors-confirmed",
      all.filter(isExecutor).filter(unconfirmed),
      "Add @confirm to the permits of these long-running and agent capabilities.",
    ),
    none(
      "boundedness",
      "dry-runs",
      writes.filter((write) => write.dryRun === undefined),
      "Give these writes a dryRun.",
    ),
    none(
      "boundedness",
      "isolated-workers",
      workers.filter((worker) => !isIsolated(worker, workers)),
      "Give each of these workers a cwd of its own, apart from the catalog.",
    ),
    none(
      "boundedness",
      "few-bypasses",
      bypassing.length > FEW * writes.length ? bypassing : [],
      "Add @confirm to the permits of these writes.",
    ),
    none(
      "observability",
      "verified-writes",
      writes.filter((write) => !write.verify && !workers.includes(write)),
      "Give these writes a verify read.",
    ),
    none(
      "observability",
      "worker-records",
      all.filter(lacksRecords),
      "Run these through the worker handler, each with a logPath of its own, or give them a verify read.",
    ),
    fact("observability", "telemetry", telemetry, 'Leave the option "estimates" at "observed".'),
  ];

  function lacksRecords(capability: Capability): boolean {
    if (capability.run?.kind !== "worker") return isDelegated(capability) && isWrite(capability) && !capability.verify;
    return workers.some(
      (other) => other.origin !== capability.origin && pathOf(other, "logPath") === pathOf(capability, "logPath"),
    );
  }
}

function fact(dimension: Dimension, id: string, passed: boolean, mend: string): CalibrationCheck {
  return passed ? { id, dimension, passed } : { id, dimension, passed, mend };
}

function none(dimension: Dimension, id: string, offenders: readonly Capability[], mend: string): CalibrationCheck {
  const check = fact(dimension, id, offenders.length === 0, mend);
  return check.passed ? check : { ...check, capabilityIds: offenders.map((offender) => offender.id) };
}

function hasBudget({ goals, pools, limits, tenants }: Catalog): boolean {
  if (limits.maxTokens !== undefined || limits.quota !== undefined) return true;
  if ([...pools.values()].some((pool) => pool.kind === "budget")) return true;
  return [...goals.values(), ...tenants.values()].some((bounded) => bounded.maxCost !== undefined);
}

function isDelegated({ run, agents }: Capability): boolean {
  return run?.kind === "worker" || run?.kind === "agent" || agents.length > 0;
}

/** The cohort that governance looks at. An ordinary command is not in it, and neither is a person. */
function isExecutor(capability: Capability): boolean {
  if (capability.run?.kind === "human") return false;
  return isDelegated(capability) || Math.max(capability.timeoutMs, capability.latencyMs) > LONG_RUNNING_MS;
}

function pathOf({ run }: Capability, field: "cwd" | "logPath"): string {
  const { folder, spec } = run as WorkerHandler;
  return absolute(folder, String(spec[field]));
}

function isIsolated(worker: Capability, workers: readonly Capability[]): boolean {
  const cwd = pathOf(worker, "cwd");
  const holds = (path: string): boolean => path === cwd || !isOutside(path, cwd);
  if (holds(absolute((worker.run as WorkerHandler).folder))) return false;
  return !workers.some((other) => other.origin !== worker.origin && holds(pathOf(other, "cwd")));
}
