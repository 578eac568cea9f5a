import { resolve } from "node:path";
import { isRecord } from "../../model/facts.js";
import { type Readiness, WORKER_STATES, type WorkerPlan, type WorkerSpec } from "../../model/worker.js";
import type { Protection } from "../protection.js";
import { absolute, isOutside } from "./paths.js";

const SHORTEST_MS = 5000;
const LONGEST_READY_MS = 300_000;
const LONGEST_PLANNED_MS = 180_000;

/** Each code with whether it applies. */
export function blockersAmong(causes: Readonly<Record<string, boolean>>): string[] {
  return Object.keys(causes).filter((code) => causes[code]);
}

export function isText(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "";
}

export function isTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.length > 0 && value.every(isText);
}

/** A text, a positive number, or a list or object that holds one. */
function isStated(value: unknown): boolean {
  if (Array.isArray(value) || isRecord(value)) return Object.values(value).some(isStated);
  return isText(value) || (typeof value === "number" && value > 0);
}

function isWithin(timeoutMs: unknown, longest: number): boolean {
  return typeof timeoutMs === "number" && timeoutMs >= SHORTEST_MS && timeoutMs <= longest;
}

export function judgeReadiness(spec: WorkerSpec): Readiness {
  const blockers = blockersAmong({
    "single-agent-only": spec.agents !== 1,
    "timeout-out-of-bounds": !isWithin(spec.timeoutMs, LONGEST_READY_MS),
    "cwd-missing": !isText(spec.cwd),
    "budget-missing": !isStated(spec.budget),
    "rollback-missing": !isStated(spec.rollback),
    "files-missing": !isTexts(spec.files),
    "reload-not-confirmed": spec.reloadConfirmed !== true,
  });
  return {
    decision: blockers.length === 0 ? "ready-for-agent-run" : "keep-report-only",
    blockers,
    dispatchAllowed: false,
  };
}

/** A spec may be meant for another system, so a backslash is tried both as a letter and as a separator. */
function isProtected(cwd: string, file: string, protection: Protection): boolean {
  const readings = [[cwd, file], [cwd, file].map((path) => path.replaceAll("\\", "/"))];
  return readings.some((paths) => protection.isProtected(resolve(protection.root, ...paths)));
}

/** `cwd` is relative to the protection's root. */
export function judgeWorkerPlan(spec: WorkerSpec, protection: Protection): WorkerPlan {
  const cwd = isText(spec.cwd) ? spec.cwd : ".";
  const files = Array.isArray(spec.files) ? spec.files.filter(isText) : [];
  const blockers = blockersAmong({
    "goal-missing": !isText(spec.goal),
    "model-invalid": !(isText(spec.model) && /^[^\s/]+\/[^\s/]\S*$/.test(spec.model)),
    "cwd-missing": !isText(spec.cwd),
    "files-missing": !isTexts(spec.files),
    "timeout-out-of-bounds": !isWithin(spec.timeoutMs, LONGEST_PLANNED_MS),
    "validation-missing": !isStated(spec.validation),
    "rollback-missing": !isStated(spec.rollback),
    "budget-missing": !isStated(spec.budget),
    "abort-missing": !isStated(spec.abort),
    "log-path-missing": !isText(spec.logPath),
    "file-outside-cwd": files.some((file) => isOutside(file, absolute(protection.root, cwd))),
    "file-protected": files.some((file) => isProtected(cwd, file, protection)),
  });
  const decision = blockers.length === 0 ? "ready-for-operator-decision" : "blocked";
  return { decision, blockers, singleSliceOnly: true, dispatchAllowed: false };
}

export function registrationBlockers(spec: WorkerSpec): string[] {
  return blockersAmong({
    "run-id-missing": !isText(spec.runId),
    "cwd-missing": !isText(spec.cwd),
    "files-missing": !isTexts(spec.files),
    "state-invalid": !WORKER_STATES.some((state) => state === spec.state),
  });
}
