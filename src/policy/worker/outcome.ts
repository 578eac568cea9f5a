import type { WorkerEntry, WorkerOutcome, WorkerReport } from "../../model/worker.js";
import { blockersAmong } from "./gates.js";
import { absolute, normalised } from "./paths.js";

/** Keeps how a worker's process ended apart from whether it kept its contract. `entry` is absent for an unknown run. */
export function judgeOutcome(
  entry: Pick<WorkerEntry, "cwd" | "files" | "state"> | undefined,
  report: WorkerReport,
  folder: string,
): WorkerOutcome {
  const cwd = absolute(folder, entry?.cwd ?? ".");
  const setOf = (files: readonly string[] = []): Set<string> => new Set(files.map((file) => normalised(file, cwd)));
  const declared = setOf(entry?.files);
  const touched = setOf(report.touchedFiles);
  const reported = report.touchedFiles !== undefined;

  const unexpectedFiles = [...touched].filter((file) => !declared.has(file));
  const missingFiles = reported ? [...declared].filter((file) => !touched.has(file)) : [];
  const failedMarkers = (report.markers ?? []).filter((marker) => !marker.ok).map((marker) => marker.label);
  const blockers = blockersAmong({
    "run-unknown": entry === undefined,
    "process-not-completed": entry !== undefined && entry.state !== "completed",
    "empty-output": report.outputBytes === 0,
    "unexpected-files": unexpectedFiles.length > 0,
    "missing-files": missingFiles.length > 0,
    "marker-failed": failedMarkers.length > 0,
  });
  const unfailed = reported ? "pass" : "partial";
  return {
    runId: report.runId,
    processState: entry?.state ?? "unknown",
    contractDecision: blockers.length > 0 ? "fail" : unfailed,
    blockers,
    unexpectedFiles,
    missingFiles,
    failedMarkers,
    rollbackFiles: blockers.length > 0 ? [...touched] : [],
    dispatchAllowed: false,
  };
}
