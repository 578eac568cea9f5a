import type { Workspace } from "../operations/context.js";
import type { CapabilityEstimate } from "./estimates/listing.js";
import type * as Options from "./improving-options.js";
import type { ReleaseView } from "./releases/manage.js";
import type { ImprovementSuggestion } from "./suggestions/suggestion.js";
import type { Thresholds } from "./suggestions/thresholds.js";
import { openTaskMemory } from "./task-memory-operations.js";
import type { PeriodOptions, TenantOption } from "./task-memory-options.js";

/** Rumo observes by itself, and changes only through a person. */
export interface ImprovingOperations {
  /** Finds the patterns in the tenant's tasks. A suggestion that was found before keeps its id and its review state. */
  analyze(options?: PeriodOptions): Promise<{ suggestions: ImprovementSuggestion[] }>;
  thresholds(options?: Options.ThresholdOptions): Promise<{ thresholds: Thresholds }>;
  suggestions(options?: Options.SuggestionFilter): Promise<{ suggestions: ImprovementSuggestion[] }>;
  suggestion(suggestionId: string, options?: TenantOption): Promise<ImprovementSuggestion>;
  review(suggestionId: string, options: Options.ReviewOptions): Promise<ImprovementSuggestion>;
  /** Offers an approved, anonymous pattern that several tenants show to all of them. It needs the role `admin`. */
  promote(suggestionId: string, options?: Options.ChangeOptions): Promise<ImprovementSuggestion>;
  /** Makes an approved suggestion's artifact a new version, in shadow mode. */
  release(suggestionId: string, options?: Options.ChangeOptions): Promise<ReleaseView>;
  releases(options?: TenantOption): Promise<{ releases: ReleaseView[] }>;
  advance(releaseId: string, options?: Options.AdvanceOptions): Promise<ReleaseView>;
  rollback(releaseId: string, options?: Options.ChangeOptions): Promise<ReleaseView>;
  restore(releaseId: string, options?: Options.ChangeOptions): Promise<ReleaseView>;
  estimates(options?: TenantOption): Promise<{ estimates: CapabilityEstimate[] }>;
  /** Returns a capability to its declared figures. */
  forget(capabilityId: string, options?: Options.ChangeOptions): Promise<{ forgotten: number }>;
}

const load = () => import("./improvements.js");

export function improvingOperations(workspace: Workspace): ImprovingOperations {
  return {
    analyze: async (options = {}) =>
      (await load()).analyze(workspace, await openTaskMemory(workspace, options), options),
    thresholds: async (options = {}) => (await load()).thresholds(workspace, options),
    suggestions: async (options = {}) => (await load()).suggestions(workspace, options),
    suggestion: async (id, options = {}) => (await load()).suggestion(workspace, id, options),
    review: async (id, options) => (await load()).review(workspace, id, options),
    promote: async (id, options = {}) => (await load()).promoteSuggestion(workspace, id, options),
    release: async (id, options = {}) => (await load()).release(workspace, id, options),
    releases: async (options = {}) => (await load()).releases(workspace, options),
    advance: async (id, options = {}) => (await load()).advanceRelease(workspace, id, options),
    rollback: async (id, options = {}) => (await load()).rollBackRelease(workspace, id, options),
    restore: async (id, options = {}) => (await load()).restoreRelease(workspace, id, options),
    estimates: async (options = {}) => (await load()).estimates(workspace, options),
    forget: async (id, options = {}) => (await load()).forget(workspace, id, options),
  };
}
