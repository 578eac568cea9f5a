import type { Effect } from "./capability.js";
import type { BlastRadius } from "./plan.js";
import type { PlanningResult } from "./planning.js";
import type { RunError, RunItem } from "./run.js";

export interface SimulatedStep {
  id: string;
  capabilityId: string;
  effect: Effect;
  /** `read`: really called. `dryRun`: its dry run was called. `notCalled`: a write, a question, or what follows one. */
  outcome: "read" | "dryRun" | "notCalled" | "skipped" | "failed";
  item?: number;
  summary?: string;
  resources?: readonly string[];
  input?: Record<string, unknown>;
  /** What a dry run answered, or why the step failed. */
  result?: unknown;
}

/** What would happen. No write was sent, and nothing was stored. */
export interface Simulation {
  mode: "SIMULATION";
  /**
   * `WOULD_PROCEED`: nothing known stands in the way. `WOULD_ASK`: a person would be asked first.
   * `WOULD_FAIL` and `WOULD_NEED_REVIEW` come with an `error`.
   */
  verdict: "WOULD_PROCEED" | "WOULD_ASK" | "WOULD_FAIL" | "WOULD_NEED_REVIEW" | "NO_PLAN";
  status: PlanningResult["status"];
  planning: PlanningResult;
  /** The facts whose values were supposed. */
  supposed: readonly string[];
  steps: readonly SimulatedStep[];
  /** Under `each`. An item that would be refused has an `error`. */
  items?: readonly RunItem[];
  /** What the writes would reach. */
  impact: BlastRadius & { irreversible: number };
  requiresConfirmation: boolean;
  /** The roles that would have to confirm. */
  roles: readonly string[];
  replans: number;
  error?: RunError;
  /** The goal's facts, where reads alone reach them. */
  outputs: Record<string, unknown>;
}
