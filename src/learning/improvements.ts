import { RumoError } from "../model/diagnostic.js";
import { TEMPLATE_REVIEW_STAGES } from "../model/plan-template.js";
import { choiceOption, invalidOption, nameOption, numberOption, principalOf, tenantOf } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import { type CapabilityEstimate, listingOf } from "./estimates/listing.js";
import type { TaskMemory } from "./events/memory.js";
import type * as Options from "./improving-options.js";
import { parseArtifact } from "./releases/artifact.js";
import { changeRelease, checkFit, listReleases, type ReleaseView, releaseSuggestion } from "./releases/manage.js";
import type { Lineage, StoredRelease } from "./releases/release.js";
import { advance, type Cause, restore, rollBack } from "./releases/transitions.js";
import { analyse } from "./suggestions/analyse.js";
import { promote } from "./suggestions/global.js";
import { changeSuggestion, readSuggestion, requireReviewer, reviewed } from "./suggestions/review.js";
import {
  CATEGORIES,
  type ImprovementSuggestion,
  REVIEW_DECISIONS,
  SUGGESTION_STATUSES,
  strongestFirst,
  suggestionsIn,
} from "./suggestions/suggestion.js";
import { readThresholds, setThreshold, type Thresholds } from "./suggestions/thresholds.js";
import { type PeriodOptions, periodOf, type TenantOption } from "./task-memory-options.js";

type Suggestions = { suggestions: ImprovementSuggestion[] };

async function memoryOf(workspace: Workspace, options: TenantOption): Promise<TaskMemory> {
  return { tenant: tenantOf(options), store: (await workspace.memory()).store };
}

/** Every change begins here, so none is made without a person who may make it. */
function causeOf(options: Options.ChangeOptions, roles?: string[]): Cause & { by: string } {
  const principal = principalOf(options);
  requireReviewer(principal, roles);
  const reason = options.reason === undefined ? undefined : nameOption("reason", options.reason);
  return { at: new Date().toISOString(), by: principal.user, reason };
}

export async function analyze(workspace: Workspace, memory: TaskMemory, options: PeriodOptions): Promise<Suggestions> {
  return { suggestions: await analyse(memory, periodOf(options), workspace.compiledIfAny?.catalog) };
}

export async function thresholds(
  workspace: Workspace,
  options: Options.ThresholdOptions,
): Promise<{ thresholds: Thresholds }> {
  const memory = await memoryOf(workspace, options);
  if ((options.minTasks ?? options.minUsers ?? options.candidateTasks) === undefined) {
    return { thresholds: await readThresholds(memory) };
  }
  causeOf(options);
  return { thresholds: await setThreshold(memory, choiceOption("category", options.category, CATEGORIES), options) };
}

export async function suggestions(workspace: Workspace, options: Options.SuggestionFilter): Promise<Suggestions> {
  const status = options.status && choiceOption("status", options.status, SUGGESTION_STATUSES);
  const category = options.category && choiceOption("category", options.category, CATEGORIES);
  const { store, tenant } = await memoryOf(workspace, options);
  const all = (await suggestionsIn(store).list(tenant)).map((stored) => stored.suggestion);
  const wanted = all.filter(
    (each) => each.status === (status ?? each.status) && each.category === (category ?? each.category),
  );
  return { suggestions: wanted.sort(strongestFirst) };
}

export async function suggestion(
  workspace: Workspace,
  id: string,
  options: TenantOption,
): Promise<ImprovementSuggestion> {
  return readSuggestion(await memoryOf(workspace, options), nameOption("suggestion", id));
}

export async function review(
  workspace: Workspace,
  id: string,
  options: Options.ReviewOptions,
): Promise<ImprovementSuggestion> {
  const { at, by, reason } = causeOf(options ?? {});
  if (options.stages !== undefined && !Array.isArray(options.stages)) throw invalidOption("stages", "must be a list");
  const given = {
    decision: choiceOption("decision", options.decision, REVIEW_DECISIONS),
    stages: options.stages?.map((stage) => choiceOption("stage", stage, TEMPLATE_REVIEW_STAGES)),
    artifact: options.artifact === undefined ? undefined : parseArtifact(options.artifact),
    reason,
  };
  return changeSuggestion(await memoryOf(workspace, options), nameOption("suggestion", id), (now) =>
    reviewed(now, given, by, at),
  );
}

export async function promoteSuggestion(
  workspace: Workspace,
  id: string,
  options: Options.ChangeOptions,
): Promise<ImprovementSuggestion> {
  const { by, at } = causeOf(options, ["admin"]);
  return promote(await memoryOf(workspace, options), nameOption("suggestion", id), by, at);
}

export async function release(workspace: Workspace, id: string, options: Options.ChangeOptions): Promise<ReleaseView> {
  const cause = causeOf(options);
  const catalog = () => workspace.compiled.catalog;
  return inForceAtOnce(workspace, options, (memory) =>
    releaseSuggestion(memory, nameOption("suggestion", id), catalog, cause),
  );
}

export async function releases(workspace: Workspace, options: TenantOption): Promise<{ releases: ReleaseView[] }> {
  return { releases: await listReleases(await memoryOf(workspace, options)) };
}

export function advanceRelease(
  workspace: Workspace,
  id: string,
  options: Options.AdvanceOptions,
): Promise<ReleaseView> {
  const percent = options.percent === undefined ? undefined : numberOption("percent", options.percent, 100);
  return move(workspace, id, options, (lineage, stored, cause) => {
    checkFit(stored, () => workspace.compiled.catalog);
    return advance(lineage, stored, { percent, ab: options.ab }, cause);
  });
}

/** It needs no catalog, so it works even when that is broken. */
export function rollBackRelease(
  workspace: Workspace,
  id: string,
  options: Options.ChangeOptions,
): Promise<ReleaseView> {
  return move(workspace, id, options, rollBack);
}

export function restoreRelease(workspace: Workspace, id: string, options: Options.ChangeOptions): Promise<ReleaseView> {
  return move(workspace, id, options, (lineage, stored, cause) => {
    checkFit(stored, () => workspace.compiled.catalog);
    return restore(lineage, stored, cause);
  });
}

function move(
  workspace: Workspace,
  id: string,
  options: Options.ChangeOptions,
  change: (lineage: Lineage, stored: StoredRelease, cause: Cause) => Lineage,
): Promise<ReleaseView> {
  const cause = causeOf(options);
  return inForceAtOnce(workspace, options, (memory) =>
    changeRelease(memory, nameOption("release", id), (lineage, stored) => change(lineage, stored, cause)),
  );
}

async function inForceAtOnce(
  workspace: Workspace,
  options: TenantOption,
  change: (memory: TaskMemory) => Promise<ReleaseView>,
): Promise<ReleaseView> {
  const memory = await memoryOf(workspace, options);
  const changed = await change(memory);
  (await workspace.memory()).releases.expire(memory.tenant);
  return changed;
}

export async function estimates(
  workspace: Workspace,
  options: TenantOption,
): Promise<{ estimates: CapabilityEstimate[] }> {
  const profiles = await (await workspace.memoryIfAny())?.estimates?.profiles(tenantOf(options));
  return { estimates: (profiles ?? []).map(listingOf) };
}

export async function forget(
  workspace: Workspace,
  id: string,
  options: Options.ChangeOptions,
): Promise<{ forgotten: number }> {
  causeOf(options);
  const forgotten = await (await workspace.memoryIfAny())?.estimates?.forget(
    tenantOf(options),
    nameOption("capability", id),
  );
  if (!forgotten) throw new RumoError("notFound", "NO_ESTIMATE", `No call of ${id} has been observed.`);
  return { forgotten };
}
