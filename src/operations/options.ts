import type { PlanningPreferences } from "../model/planning.js";
import type { ReviewDecision, RunStatus } from "../model/run.js";

/** Who acts. The library takes this on trust; a server fills it from a credential. */
export interface Identity {
  /** Default `default`. */
  tenant?: string;
  /** Default `local`. */
  user?: string;
  roles?: readonly string[];
  /** A program, not a person: it can never approve, answer or settle. */
  agent?: boolean;
  /** The delegate that acts for `user`. */
  via?: string;
  credentialId?: string;
}

export interface PlanOptions extends Identity, PlanningPreferences {
  input?: Readonly<Record<string, unknown>>;
  /** Capabilities to plan without, as if they were down. */
  down?: readonly string[];
}

/** How far a call carries a run on. */
export interface DriveOptions {
  /**
   * `settled` (default): until it ends or waits for a person. `idle`: also return when it only sleeps,
   * as between polls. `stored`: return once the request is on disk, and carry on in the background.
   */
  until?: "settled" | "idle" | "stored";
}

export interface RunOptions extends PlanOptions, DriveOptions {
  /** Makes starting idempotent: the same key returns the same run. */
  key?: string;
  /** Answers bare confirmations. It never stands in for a role. */
  yes?: boolean;
  /** Intent, conversation, correlation, workflow and UI. It is recorded. */
  context?: Readonly<Record<string, unknown>>;
  priority?: number;
}

export interface ResumeOptions extends Identity, DriveOptions {
  yes?: boolean;
}

export interface ApproveOptions extends Identity, DriveOptions {
  fingerprint: string;
}

export interface CancelOptions extends Identity, DriveOptions {
  reason?: string;
}

export interface RejectOptions extends CancelOptions {
  /** If given, only that confirmation is rejected. */
  fingerprint?: string;
}

export interface SignalOptions extends CancelOptions {
  /** The capability that failed or is unavailable. */
  capability?: string;
  /** The resource that changed. */
  resource?: string;
  /** The facts that no longer hold as read. */
  facts?: readonly string[];
  /** With `USER_CORRECTION`: the corrected inputs. */
  input?: Readonly<Record<string, unknown>>;
  /** With `AUTHORITY_CHANGED`: whose roles changed (default: the requester), and the roles that they lost. */
  subject?: string;
  revoke?: readonly string[];
}

export interface AnswerOptions extends Identity, DriveOptions {
  answer: unknown;
  /** Needed when several questions are open. */
  step?: string;
}

export interface SettleOptions extends Identity, DriveOptions {
  decision: ReviewDecision;
  reason: string;
  /** The review's `fingerprint`, or with `all` the run's `reviewsFingerprint`. A stale one is refused. */
  fingerprint?: string;
  /** With several reviews open, name one by its step or its item, or settle `all` alike. */
  step?: string;
  item?: number;
  all?: boolean;
  /** With `applied`: what the write would have answered, where later steps need it. */
  result?: unknown;
}

export interface ListOptions {
  tenant?: string;
  status?: RunStatus;
  goal?: string;
  /** Only the runs that this user asked for. */
  requester?: string;
  limit?: number;
  cursor?: string;
}

export interface EraseOptions {
  tenant?: string;
  runId?: string;
  /** Every run that ended longer ago than this. */
  olderThanMs?: number;
}
