import type { Facts } from "./facts.js";
import type { Bounds, Objective, Weights } from "./goal.js";
import type { Plan, PlanScore } from "./plan.js";
import type { Principal } from "./principal.js";
import type { Released } from "./released.js";

export const LANGUAGES = ["en", "pt-BR"] as const;
export type Language = (typeof LANGUAGES)[number];

/** What a caller may ask of the planner, beyond the goal. A run keeps these for its replans. */
export interface PlanningPreferences extends Bounds {
  objective?: Objective;
  weights?: Weights;
  budgetMs?: number;
  language?: Language;
}

/** A capability, or one agent's offer of it, that planning must leave out. */
export interface Exclusion {
  capabilityId: string;
  agentId?: string;
  reason: string;
}

/** How far a run has come. The planner answers with the remainder alone. */
export interface Progress {
  /** Capabilities that have completed or are in flight. They meet `mandatory`; a write among them is not repeated. */
  done: readonly string[];
  /** What failed for good. A write here is replaced only through `fallbackFor`, an agent only through its `fallback`. */
  failed: readonly Exclusion[];
  /** The writes of the plan being repaired. After a failure no other write comes in, but for a fallback's sake. */
  plannedWrites: readonly string[];
  elapsedMs: number;
  costSpent: number;
  /** Units spent, by budget pool. */
  budgetSpent: Readonly<Record<string, number>>;
}

/** A stored value that is still young enough for a `reuse:<fact>` step. */
export interface EvidenceOffer {
  fact: string;
  /** The capability that produced it. */
  source: string;
}

/** Figures seen in real calls, in place of the declared ones. */
export interface ObservedEstimate {
  capabilityId: string;
  agentId?: string;
  latencyMs?: number;
  cost?: number;
  reliability?: number;
  /** Where the figures came from, for the explanation. */
  basis: string;
}

/** The state of the world at planning time. A run records it, so that the choice can be reproduced. */
export interface Conditions {
  /** Open circuits, and capabilities supposed to be down. */
  unavailable?: readonly Exclusion[];
  evidence?: readonly EvidenceOffer[];
  /** The expected wait for each pool, because of other runs. */
  poolWaitMs?: Readonly<Record<string, number>>;
  estimates?: readonly ObservedEstimate[];
  released?: Released | undefined;
}

export interface PlanningRequest {
  goalId: string;
  principal: Principal;
  /** Epoch milliseconds. */
  now: number;
  /** The values that are known. */
  facts: Facts;
  /** Facts that hold with no value. With `progress`, these replace the goal's `given`. */
  holding?: readonly string[];
  /** Facts that will be at hand with a value that is not known yet: an item's inputs, a read in flight. */
  promised?: readonly string[];
  preferences: PlanningPreferences;
  conditions?: Conditions;
  progress?: Progress;
  /** What the run has used of `maxLLMCalls`, in reading its request or in earlier steps. */
  modelCallsSpent?: number;
  /** Only capabilities with a handler may be chosen. Set for a run. */
  runnable?: boolean;
  /** Stop where an earlier search stopped (`search.effort`), whatever the clock says. */
  effort?: number;
}

export type PlanningStatus = "PLANNED" | "NO_PLAN" | "DENIED" | "REQUIRES_REVIEW" | "BUDGET_EXCEEDED";

export interface SearchReport {
  optimal: boolean;
  lowerBound: number;
  elapsedMs: number;
  effort: number;
  cached: boolean;
}

export interface Explanation {
  /** Why the selected plan won, or why there is none. */
  reasons: readonly string[];
  /** One for each alternative, in order: how it differs and why it lost. */
  alternatives: readonly { planId: string; label: string; reason: string }[];
  /** Criteria down, plans across, the selected plan first. */
  comparison: { columns: readonly string[]; rows: readonly { criterion: string; values: readonly string[] }[] };
}

/** It holds no value of any fact, so a run may keep it after its values are erased. */
export interface PlanningResult {
  status: PlanningStatus;
  planId?: string;
  selectedPlan?: Plan;
  alternatives: readonly Plan[];
  /** Plans that only a bound or a whole-plan constraint rules out. They are for comparison, and must never run. */
  rejectedPlans?: readonly { plan: Plan; reasons: readonly string[] }[];
  score?: PlanScore;
  rejectedReasons: readonly string[];
  constraintsSatisfied: readonly string[];
  warnings: readonly string[];
  requiresConfirmation: boolean;
  explanation: Explanation;
  search: SearchReport;
  planningVersion: string;
}
