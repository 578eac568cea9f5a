import type { Plan } from "../../model/plan.js";
import type { PlanningResult, PlanningStatus } from "../../model/planning.js";
import type { PolicyEngine } from "../../policy/decision.js";
import type { Removal } from "../allow/candidate.js";
import type { Space } from "../compile/compile.js";
import type { Problem, SearchOutcome, Solution } from "../search/problem.js";
import type { Followed } from "../templates/follow.js";
import type { Allowance } from "./allowance.js";

/** What every stage of one call shares. */
export interface Means {
  policy: PolicyEngine;
  allowance: Allowance;
}

export interface Selected {
  status: "PLANNED";
  plan: Plan;
  solution: Solution;
  outcome: SearchOutcome;
  space: Space;
  /** Under every bound and whole-plan constraint, and under no template. */
  problem: Problem;
  removals: readonly Removal[];
  followed?: Followed;
  warnings: readonly string[];
}

export interface Unplanned {
  status: Exclude<PlanningStatus, "PLANNED">;
  reasons: readonly string[];
  rejectedPlans?: PlanningResult["rejectedPlans"];
  warnings?: readonly string[];
  lowerBound?: number;
}

export type Selection = Selected | Unplanned;
