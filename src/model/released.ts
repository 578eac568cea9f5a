import type { PlanTemplate } from "./plan-template.js";

/** A task's place in the trial of one release. */
export interface Trial {
  releaseId: string;
  /** Counts the release's trials: one that is restored starts afresh. */
  round: number;
  /** A keyed digest of the task, whose key is destroyed when the trial ends. */
  task: string;
  treated: boolean;
  /** The part of all tasks that were being treated, from 0 to 1. */
  share: number;
  /** In shadow mode: whether the release would have changed the choice, and the estimated time that it would have saved. */
  shadow?: { differs: boolean; savedMs: number };
}

/** What people have released for a goal and its items' goals. It only chooses among what is already allowed. */
export interface Released {
  templates: readonly PlanTemplate[];
  /** Capability ids. */
  prefer: readonly string[];
}
