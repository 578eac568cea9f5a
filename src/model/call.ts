import type { Facts } from "./facts.js";
import type { Principal } from "./principal.js";

/** One step's share of a call. Fact names are the capability's inner names. */
export interface CallItem {
  stepId: string;
  /** The handler's input: its own copy, which it may change. */
  input: Facts;
  /** What the handler's templates and expressions read as `facts`. */
  facts: Facts;
  idempotencyKey: string;
}

/** A call that has been admitted. */
export interface Call {
  runId: string;
  capabilityId: string;
  /** Which of the capability's handlers: `run`, `dryRun` or `batch.run`. An `inquiry` asks `run` about a receipt. */
  mode: "run" | "dryRun" | "batch" | "inquiry";
  receipt?: unknown;
  /** Exactly one, unless the mode is `batch`. */
  items: readonly CallItem[];
  /** For a read with `for`: its list, and how many calls may be in flight. */
  each?: { elements: readonly unknown[]; width: number } | undefined;
  /** For one of those calls. */
  element?: { item: unknown };
  /** The item's own key, or for a batch one made from all of theirs. */
  idempotencyKey: string;
  principal: Principal;
  agentId?: string;
  attempt: number;
  write: boolean;
  timeoutMs: number;
  /** The run's deadline, in epoch milliseconds. */
  deadlineAt?: number;
  priority?: number;
  /** What is left of the run's `maxTokens`. */
  tokensLeft?: number;
  /** What its templates read as `now`, where an approver was shown something that rests on it. */
  now?: number | undefined;
}
