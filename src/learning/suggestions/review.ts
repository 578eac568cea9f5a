import { isDeepStrictEqual } from "node:util";
import { RumoError } from "../../model/diagnostic.js";
import type { Principal } from "../../model/principal.js";
import type { TaskMemory } from "../events/memory.js";
import type { Artifact } from "../releases/artifact.js";
import {
  type ImprovementSuggestion,
  type ReviewDecision,
  type ReviewStage,
  type SuggestionStatus,
  suggestionsIn,
} from "./suggestion.js";

const MOVES: Readonly<Record<ReviewDecision, { to: SuggestionStatus; from: readonly SuggestionStatus[] }>> = {
  start: { to: "REVIEWING", from: ["PROPOSED", "REVIEWING", "APPROVED", "REJECTED", "IMPLEMENTED"] },
  approve: { to: "APPROVED", from: ["PROPOSED", "REVIEWING", "APPROVED"] },
  reject: { to: "REJECTED", from: ["PROPOSED", "REVIEWING", "APPROVED"] },
};

export interface Review {
  decision: ReviewDecision;
  stages?: readonly ReviewStage[] | undefined;
  /** In place of the one proposed. */
  artifact?: Artifact | undefined;
  reason?: string | undefined;
}

/** A delegate is a program too, whoever it speaks for. */
export function requireReviewer({ agent, via, roles }: Principal, allowed = ["reviewer", "admin"]): void {
  if (agent || via !== undefined) {
    throw new RumoError("forbidden", "PERSON_REQUIRED", "Only a person may review or release what was learnt.");
  }
  if (!roles.some((role) => allowed.includes(role))) {
    throw new RumoError("forbidden", "ROLE_REQUIRED", `This needs the role ${allowed.join(" or ")}.`);
  }
}

function unknown(suggestionId: string): RumoError {
  return new RumoError("notFound", "UNKNOWN_SUGGESTION", `There is no suggestion ${suggestionId}.`);
}

export function wrongState({ suggestionId, status }: ImprovementSuggestion, why: string): RumoError {
  return new RumoError("conflict", "SUGGESTION_STATE", `${suggestionId} is ${status}. ${why}`);
}

export async function readSuggestion(
  { store, tenant }: TaskMemory,
  suggestionId: string,
): Promise<ImprovementSuggestion> {
  const stored = await suggestionsIn(store).get(tenant, suggestionId);
  if (stored === undefined) throw unknown(suggestionId);
  return stored.suggestion;
}

export async function changeSuggestion(
  { store, tenant }: TaskMemory,
  suggestionId: string,
  change: (suggestion: ImprovementSuggestion) => ImprovementSuggestion,
): Promise<ImprovementSuggestion> {
  const changed = await suggestionsIn(store).update(tenant, suggestionId, (stored) => {
    if (stored === undefined) throw unknown(suggestionId);
    return { ...stored, suggestion: change(stored.suggestion) };
  });
  return changed.suggestion;
}

/** Stages that were passed hold for one artifact, and only until it is rejected or reopened. */
export function reviewed(
  suggestion: ImprovementSuggestion,
  review: Review,
  by: string,
  at: string,
): ImprovementSuggestion {
  const { decision, stages, reason, artifact = suggestion.artifact } = review;
  const { to: status, from } = MOVES[decision];
  if (!from.includes(suggestion.status)) throw wrongState(suggestion, "Start a new review first.");
  if (stages?.length && decision !== "approve")
    throw new RumoError("invalid", "INVALID_OPTION", "Only an approval passes a stage.");
  const stands = decision === "approve" && isDeepStrictEqual(artifact, suggestion.artifact);
  const reviews = [...(stands ? suggestion.reviews : []), ...(stages ?? []).map((stage) => ({ stage, by }))];
  return {
    ...suggestion,
    status,
    artifact,
    reviews,
    history: [...suggestion.history, { at, by, status, stages, reason }],
  };
}
