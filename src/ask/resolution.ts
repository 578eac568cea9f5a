import { Models } from "../handlers/models/configuration.js";
import type { Meter } from "../handlers/models/meter.js";
import { type Interpretation, QuestionError } from "../model/asking.js";
import { newFacts } from "../model/facts.js";
import type { Usage } from "../model/failure.js";
import { PlanRejectedError, type Validation } from "../model/validation.js";
import type { Context } from "../operations/context.js";
import type { Proposal } from "../planner/validate/proposal.js";
import type { ValidationRequest } from "../planner/validate/review.js";
import { type RejectedPlan, recordDeniedPlan } from "../runs/denials/of-plan.js";
import { interpret } from "./interpret.js";
import { allowedFor } from "./offer.js";
import { isStatedIn } from "./stated.js";
import { type GoalPhrase, phrasesOf, resolveByPhrases } from "./triggers.js";

export type Resolution =
  | { interpretation: Interpretation; goalId: string }
  | { interpretation: Interpretation; proposal: Proposal; validation: Validation };

export function usageOn({ usage }: Meter): Usage | undefined {
  return usage.modelCalls === undefined ? undefined : { ...usage };
}

/** Triggers, then learned phrases, then a model. Throws a `QuestionError` or a `PlanRejectedError`. */
export async function resolveWords(
  context: Context,
  words: string,
  request: ValidationRequest,
  meter: Meter,
  released: readonly GoalPhrase[],
): Promise<Resolution> {
  const { catalog } = context.catalogs.inForce;
  const { principal, preferences } = request;
  const query = { catalog, words, given: newFacts(request.input), language: preferences.language };
  const declared = resolveByPhrases(query, phrasesOf(catalog));
  const match = declared ?? resolveByPhrases(query, released);
  if (match !== undefined && "goal" in match) {
    const { goal, phrase, input } = match;
    const by = declared === undefined ? "learned" : "trigger";
    const untrusted = principal.agent ? Object.keys(input) : [];
    return { goalId: goal.id, interpretation: { by, phrase, goal: goal.id, input: { ...input }, untrusted } };
  }
  const models = new Models(catalog, context.env, principal);
  if (match !== undefined && (!match.unfit || models.find("planner") === undefined)) throw new QuestionError(match);
  return resolveByModel(context, words, request, { meter, models });
}

async function resolveByModel(
  context: Context,
  words: string,
  request: ValidationRequest,
  { meter, models }: { meter: Meter; models: Models },
): Promise<Resolution> {
  const planner = models.require("planner", "No goal's trigger matches this request.");
  const world = context.catalogs.inForce;
  const rejected: RejectedPlan[] = [];
  const verdict = await interpret({
    world,
    words,
    request,
    allows: allowedFor(world, request),
    planner,
    judge: models.find("judge"),
    meter,
    onRejected: (proposal, problems) => rejected.push({ proposal, request, problems }),
  });
  if ("problems" in verdict) {
    // Only a run is `runnable`. To ask for a plan is to ask for no write.
    const last = request.runnable ? rejected.at(-1) : undefined;
    if (last !== undefined) await recordDeniedPlan(context, world, last, { context: { ask: words } });
    throw new PlanRejectedError(verdict.problems);
  }
  const { result } = verdict;
  const usage = usageOn(meter);
  if ("question" in result) throw new QuestionError(result, usage);
  if ("proposal" in result) {
    const { document: plan, proposal, validation } = result;
    return { proposal, validation, interpretation: { by: "model", plan, usage } };
  }
  const { goal, input } = result;
  // An agent's words are a model's words too.
  const untrusted = Object.keys(input).filter((name) => request.principal.agent || !isStatedIn(words, input[name]));
  return { goalId: goal.id, interpretation: { by: "model", goal: goal.id, input: { ...input }, untrusted, usage } };
}
