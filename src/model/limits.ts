import type { Quota } from "./quota.js";

export interface Limits {
  maxReplansPerExecution: number;
  maxReplansPerStep: number;
  maxPlanningTimeMs: number;
  confirmationTtlMs: number;
  /** Capabilities that one search may weigh, after discovery. */
  maxCandidates: number;
  maxPlanAlternatives: number;
  maxLLMCalls: number;
  maxTokens?: number;
  /** What to expect of one wait for a person. It is shown apart from `latencyMs`. */
  humanWaitMs: number;
  /** Items that one `each` may hold. */
  maxItems: number;
  /** Calls that the items of one run may have in flight together. */
  maxConcurrentItems: number;
  /** Caps on what one run may write. */
  blastRadius?: { entities?: number; records?: number; tenants?: number; systems?: number };
  /** Transient failures in a row that open a capability's circuit, and how long it stays open. */
  circuitFailures: number;
  circuitOpenMs: number;
  /** How long an ending counts for a call with no scope, once its caller has been told. */
  repeatWindowMs: number;
  /** Runs that one node of a service drives at once, and that may queue there. */
  maxActiveRuns?: number;
  maxQueuedRuns?: number;
  /** Each tenant's, unless it has its own. */
  quota?: Quota;
}

export const DEFAULT_LIMITS: Limits = {
  maxReplansPerExecution: 5,
  maxReplansPerStep: 3,
  maxPlanningTimeMs: 2000,
  confirmationTtlMs: 86_400_000,
  maxCandidates: 1_000_000,
  maxPlanAlternatives: 3,
  maxLLMCalls: 6,
  humanWaitMs: 900_000,
  maxItems: 100_000,
  maxConcurrentItems: 32,
  circuitFailures: 5,
  circuitOpenMs: 30_000,
  repeatWindowMs: 3_600_000,
};
