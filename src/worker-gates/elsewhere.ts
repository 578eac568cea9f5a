import type { WorkerOutcome, WorkerPlan, WorkerReport, WorkerSpec } from "../model/worker.js";
import { Protection } from "../policy/protection.js";
import { judgeWorkerPlan } from "../policy/worker/gates.js";
import { judgeOutcome } from "../policy/worker/outcome.js";
import type { Store } from "../store/store.js";
import { findEntry } from "./registry.js";

/** A remote caller's paths are on its own machine, and this one's must not show through them. */
const ELSEWHERE = new Protection("/");

export function planElsewhere(spec: WorkerSpec): WorkerPlan {
  return judgeWorkerPlan(spec, ELSEWHERE);
}

export async function outcomeElsewhere(store: Store, tenant: string, report: WorkerReport): Promise<WorkerOutcome> {
  return judgeOutcome((await findEntry(store, tenant, report.runId))?.entry, report, ELSEWHERE.root);
}
