import type { Capability } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import type { Goal } from "../model/goal.js";
import { memoise } from "../model/memoise.js";
import type { PlanProblem } from "../model/validation.js";
import { isRemoval } from "../planner/allow/candidate.js";
import { Eligibility } from "../planner/allow/eligibility.js";
import { situationOf } from "../planner/validate/admit.js";
import type { Proposal } from "../planner/validate/proposal.js";
import { Review, type ValidationRequest } from "../planner/validate/review.js";
import type { World } from "../runtime/session.js";
import { rankByWords } from "./relevance.js";

/** So few are all offered: leaving one out would save little, and could lose the one that is meant. */
const FEW = 12;
const MOST_MATCHES = 20;
const MOST_CAPABILITIES = 60;
const MOST_PROVIDERS_OF_A_FACT = 3;

export type Allows = (capability: Capability) => boolean;

/** Asks the planner's own check which capabilities this principal could use. What it rules out, no model hears of. */
export function allowedFor({ catalog, policy }: World, request: ValidationRequest): Allows {
  const situation = situationOf(new Review(catalog, policy, request, []), { steps: [] });
  const eligibility = new Eligibility(situation, policy, new Map());
  return memoise((capability: Capability) => eligibility.admit(capability).some((outcome) => !isRemoval(outcome)));
}

/** Those that the words point to, after the `wanted` ones, and then what provides the facts that they need. */
export function relevantCapabilities(
  catalog: Catalog,
  words: string,
  allows: Allows,
  wanted: readonly Capability[] = [],
): Capability[] {
  const matches = bestAllowed(words, [...catalog.capabilities.values()], allows, capabilityText);
  const offered = new Set([...wanted.filter(allows), ...matches]);
  for (const { needs, optional } of offered) {
    for (const fact of [...needs, ...optional]) {
      const providers = firstAllowed(catalog.providers.get(fact) ?? [], allows, MOST_PROVIDERS_OF_A_FACT);
      for (const provider of providers) if (offered.size < MOST_CAPABILITIES) offered.add(provider);
    }
  }
  return [...offered];
}

/** A goal is left out when a fact that it must reach has no allowed provider. */
export function relevantGoals(catalog: Catalog, words: string, allows: Allows): Goal[] {
  const isInReach = (goal: Goal): boolean =>
    goal.achieve.every(({ fact, when }) => {
      if (when !== undefined || goal.inputs.includes(fact) || goal.given.includes(fact)) return true;
      return catalog.providers.get(fact)?.some(allows) ?? false;
    });
  return bestAllowed(words, [...catalog.goals.values()], isInReach, goalText);
}

/** Steps that are otherwise in order, but use what the model was not offered. */
export function notOffered({ steps }: Proposal, offered: readonly Capability[]): PlanProblem[] {
  const ids = new Set(offered.flatMap(({ id, verify }) => (verify ? [id, verify] : id)));
  return steps
    .filter(({ capabilityId }) => !ids.has(capabilityId))
    .map(({ id, capabilityId }) => ({
      code: "NOT_OFFERED",
      message: `Step "${id}" uses "${capabilityId}", which was not offered for this request.`,
      stepId: id,
    }));
}

function bestAllowed<Item>(
  words: string,
  items: readonly Item[],
  allows: (item: Item) => boolean,
  textOf: (item: Item) => string,
): Item[] {
  const some = firstAllowed(items, allows, MOST_MATCHES);
  if (some.length <= FEW) return some;
  const matches = firstAllowed(rankByWords(words, items, textOf), allows, MOST_MATCHES);
  // A request in another language may share no word with the catalog.
  return matches.length > 0 ? matches : some;
}

function firstAllowed<Item>(items: readonly Item[], allows: (item: Item) => boolean, most: number): Item[] {
  const found: Item[] = [];
  for (const item of items) {
    if (found.length === most) break;
    if (allows(item)) found.push(item);
  }
  return found;
}

function capabilityText({ id, description, domain, entity, action, provides }: Capability): string {
  return [id, description, domain, entity, action, ...provides].join(" ");
}

function goalText({ id, description, triggers, achieve }: Goal): string {
  return [id, description, ...triggers, ...achieve.map(({ fact }) => fact)].join(" ");
}
