import type { AdvanceOptions, ChangeOptions, ReviewOptions } from "../learning/improving-options.js";
import type { Category } from "../learning/suggestions/suggestion.js";
import type { Threshold } from "../learning/suggestions/thresholds.js";
import type { LearnReportOptions, PeriodOptions } from "../learning/task-memory-options.js";
import type { PlanningPreferences } from "../model/planning.js";
import type { ReviewDecision, RunStatus } from "../model/run.js";
import type { Identity } from "../operations/options.js";

type Values = Readonly<Record<string, unknown>>;

export interface Waiting {
  /** How long the service may wait for the run to end or to need a person, before it answers. */
  waitMs?: number;
}

export interface PlanRequest extends PlanningPreferences {
  input?: Values;
  /** Capabilities to plan without, as if they were down. */
  down?: readonly string[];
}

export interface RunRequest extends PlanRequest, Waiting {
  /** The same key gives the same run, so with one the request is safe to send again. */
  key?: string;
  yes?: boolean;
  context?: Values;
  priority?: number;
}

export interface ListRequest {
  status?: RunStatus;
  goal?: string;
  requester?: string;
  limit?: number;
  cursor?: string;
}

export interface Reasoned extends Waiting {
  reason?: string;
}

export interface SignalRequest extends Reasoned {
  capability?: string;
  resource?: string;
  facts?: readonly string[];
  input?: Values;
  subject?: string;
  revoke?: readonly string[];
}

export interface SettleRequest extends Waiting {
  decision: ReviewDecision;
  reason: string;
  /** The review's `fingerprint`, or with `all` the run's `reviewsFingerprint`. */
  fingerprint?: string;
  step?: string;
  item?: number;
  all?: boolean;
  result?: unknown;
}

export interface KeyRequest {
  user: string;
  roles?: readonly string[];
  agent?: boolean;
  delegate?: boolean;
  name?: string;
}

/** The library's options, less who acts. */
export type PeriodRequest = Omit<PeriodOptions, keyof Identity>;
export type ReportRequest = Omit<LearnReportOptions, keyof Identity>;
export type ChangeRequest = Omit<ChangeOptions, keyof Identity>;
export type ReviewRequest = Omit<ReviewOptions, keyof Identity>;
export type AdvanceRequest = Omit<AdvanceOptions, keyof Identity>;

export interface ThresholdRequest extends Partial<Threshold> {
  category: Category;
}
