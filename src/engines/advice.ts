import type { Catalog } from "../model/catalog.js";
import type { ObservedEstimate } from "../model/planning.js";
import type { Released, Trial } from "../model/released.js";

/** One call that ended, as far as it says anything about the source. */
export interface FinishedCall {
  /** The capability's origin, and that one's version. */
  capabilityId: string;
  version: string;
  agentId?: string | undefined;
  at: number;
  /** A refusal is an answer: only an outage is not `ok`. */
  ok: boolean;
  latencyMs?: number | undefined;
  cost?: number | undefined;
}

/** Figures observed in real calls. They are advice: they change estimates and nothing else. */
export interface Estimates {
  /** Without a goal, those of every capability. */
  for(catalog: Catalog, tenant: string, goalId: string | undefined): Promise<readonly ObservedEstimate[]>;
  note(catalog: Catalog, tenant: string, call: FinishedCall): void;
}

/** What went wrong in a task, so far. */
export interface TrialOutcome {
  failed?: boolean;
  corrected?: boolean;
  clarified?: boolean;
  replanned?: boolean;
  /** Otherwise `durationMs` decides. */
  slow?: boolean;
  durationMs?: number;
}

/** What the releases of a tenant mean for one task. */
export interface Assignment {
  released: Released | undefined;
  trials: readonly Trial[];
  /** For each release in shadow mode: what would have been in force with it. */
  shadows: readonly { trial: Trial; released: Released | undefined }[];
}

/** The improvements that people have released. */
export interface Releases {
  /** `task` gives a text that is the same whenever the task is. */
  assign(catalog: Catalog, tenant: string, goalId: string, task: () => string): Promise<Assignment | undefined>;
  /** It never rejects. */
  noteOutcome(tenant: string, trials: readonly Trial[], outcome: TrialOutcome): Promise<void>;
}
