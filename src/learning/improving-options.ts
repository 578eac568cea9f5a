import type { Identity } from "../operations/options.js";
import type { Artifact } from "./releases/artifact.js";
import type { Category, ReviewDecision, ReviewStage, SuggestionStatus } from "./suggestions/suggestion.js";
import type { Threshold } from "./suggestions/thresholds.js";
import type { TenantOption } from "./task-memory-options.js";

export interface SuggestionFilter extends TenantOption {
  status?: SuggestionStatus;
  category?: Category;
}

/** It needs a person with the role `reviewer` or `admin`. */
export interface ChangeOptions extends Identity {
  /** For the record. */
  reason?: string;
}

export interface ReviewOptions extends ChangeOptions {
  decision: ReviewDecision;
  /** With `approve`: the stages of template governance that it passes. */
  stages?: readonly ReviewStage[];
  /** In place of the one proposed. */
  artifact?: Artifact;
}

export interface AdvanceOptions extends ChangeOptions {
  /** Default: the next of 1, 5, 25, 50 and 100, or 10 for an A/B test. */
  percent?: number;
  ab?: boolean;
}

/** With a category and a figure it sets that threshold, and otherwise it only reads. */
export interface ThresholdOptions extends Identity, Partial<Threshold> {
  category?: Category;
}
