import type { Availability } from "./availability.js";
import type { RiskLevel } from "./risk.js";

export const OBJECTIVES = [
  "COMPLETE_TASK",
  "MINIMIZE_LATENCY",
  "MINIMIZE_COST",
  "MINIMIZE_RISK",
  "MAXIMIZE_CONFIDENCE",
  "BALANCED",
] as const;
export type Objective = (typeof OBJECTIVES)[number];

export interface Weights {
  latency?: number;
  cost?: number;
  risk?: number;
  confidence?: number;
}

/** All inclusive. */
export interface Bounds {
  minConfidence?: number;
  maxRisk?: RiskLevel;
  maxCost?: number;
  /** Counts from the start of the run. */
  deadlineMs?: number;
}

export const FAILURE_RULES = ["compensate", "continue", "review"] as const;
export type FailureRule = (typeof FAILURE_RULES)[number];

export interface Each {
  /** The fact that holds the list. */
  in: string;
  /** The item goal's input to an expression over `item` and `facts`. */
  with: Readonly<Record<string, string>>;
  goal: string;
  else?: string;
  batch?: number;
}

export interface Goal extends Bounds {
  id: string;
  description?: string;
  /** Under `each`: the list, and the facts that `with` reads. */
  achieve: readonly { fact: string; when?: string }[];
  inputs: readonly string[];
  optional: readonly string[];
  given: readonly string[];
  objective: Objective;
  weights?: Weights;
  mandatory: readonly string[];
  onFailure: FailureRule;
  each?: Each;
  triggers: readonly string[];
  /** The agent to prefer wherever it can do the work. */
  affinity?: string;
  available?: Availability;
}
