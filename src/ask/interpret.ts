import { checkGoalInputs, coerceInput } from "../catalog/inputs.js";
import type { Question } from "../model/asking.js";
import type { Capability } from "../model/capability.js";
import { RumoError } from "../model/diagnostic.js";
import { type Facts, isRecord, newFacts } from "../model/facts.js";
import type { Goal } from "../model/goal.js";
import type { PlanDocument, PlanProblem, Validation } from "../model/validation.js";
import { type Proposal, proposalOf } from "../planner/validate/proposal.js";
import type { ValidationRequest } from "../planner/validate/review.js";
import { validateProposal } from "../planner/validate/validate.js";
import type { World } from "../runtime/session.js";
import { converse, type Dialogue, oneLine, rejection, type Verdict } from "./dialogue.js";
import { type Allows, notOffered, relevantCapabilities, relevantGoals } from "./offer.js";
import { briefing, describeCapability, describeGoal, PLANNER_INSTRUCTIONS, stepsForJudge } from "./prompts.js";
import { questionOnMissing } from "./questions.js";

/** The hints of these name other capabilities of the catalog, offered or not. */
const HINTS_WITHHELD = new Set(["UNKNOWN_CAPABILITY", "MISSING_INPUT"]);

export interface Asking extends Pick<Dialogue<unknown>, "planner" | "judge" | "meter"> {
  world: World;
  words: string;
  request: ValidationRequest;
  allows: Allows;
  /** Hears of each plan that the validator rejects. */
  onRejected?(proposal: Proposal, problems: readonly PlanProblem[]): void;
}

export type Meaning =
  { goal: Goal; input: Facts } | { document: PlanDocument; proposal: Proposal; validation: Validation } | Question;

/** Has a model pick a goal and its inputs, or propose a plan, or ask back. */
export function interpret(asking: Asking): Promise<Verdict<Meaning>> {
  const { world, words, request, allows, planner, judge, meter } = asking;
  const { catalog } = world;
  const offered = relevantCapabilities(catalog, words, allows);
  return converse<Meaning>({
    planner,
    judge,
    meter,
    instructions: PLANNER_INSTRUCTIONS,
    briefing: briefing({
      goals: relevantGoals(catalog, words, allows).map((goal) => describeGoal(catalog, goal)),
      capabilities: offered.map((capability) => describeCapability(catalog, capability)),
      alreadyGiven: Object.keys(request.input ?? {}),
      request: words,
    }),
    examine(answer) {
      if (answer.steps != null && answer.goal == null) return examinePlan(asking, answer, offered);
      if (answer.steps == null && typeof answer.goal === "string")
        return examineGoal(asking, answer.goal, answer.input);
      const question = typeof answer.question === "string" ? oneLine(answer.question) : "";
      if (question !== "") return { result: { question } };
      return rejection("INVALID_PLAN", 'The answer must have exactly one of "goal", "steps" and "question".');
    },
    tell,
  });
}

/** Whether the goal is allowed is left to the planner, exactly as when a caller names it. */
function examineGoal({ world: { catalog }, words, request }: Asking, id: string, proposed: unknown): Verdict<Meaning> {
  const goal = catalog.goals.get(id);
  if (goal === undefined) return rejection("UNKNOWN_GOAL", `There is no goal "${oneLine(id)}".`);
  if (proposed != null && !isRecord(proposed)) return rejection("INVALID_INPUT", '"input" must be an object.');
  const given = newFacts(request.input);
  const input = newFacts();
  try {
    for (const [name, value] of Object.entries(proposed ?? {})) {
      if (name in given || value === null || value === "") continue;
      input[name] = typeof value === "string" ? coerceInput(catalog, name, value) : value;
    }
    checkGoalInputs(catalog, goal, input, { partial: true });
  } catch (error) {
    if (error instanceof RumoError) return { problems: error.diagnostics };
    throw error;
  }
  const question = questionOnMissing(goal, goal.inputs, { ...input, ...given }, request.preferences.language);
  if (question !== undefined) return { result: question };
  const forJudge = { request: words, goal: describeGoal(catalog, goal), input, alreadyGiven: Object.keys(given) };
  return { result: { goal, input }, forJudge };
}

function examinePlan(asking: Asking, answer: object, offered: readonly Capability[]): Verdict<Meaning> {
  const { world, words, request } = asking;
  const problems: PlanProblem[] = [];
  const proposal = proposalOf(answer, problems);
  const { validation } = validateProposal(world, proposal, request, problems);
  if (validation.plan === undefined) {
    asking.onRejected?.(proposal, problems);
    return { problems };
  }
  const strays = notOffered(proposal, offered);
  if (strays.length > 0) return { problems: strays };

  const document = answer as PlanDocument;
  const used = offered.filter(({ id }) => proposal.steps.some(({ capabilityId }) => capabilityId === id));
  const forJudge = {
    request: words,
    steps: stepsForJudge(document),
    capabilities: used.map((capability) => describeCapability(world.catalog, capability)),
    alreadyGiven: Object.keys(request.input ?? {}),
  };
  return { result: { document, proposal, validation }, forJudge };
}

/** A constraint's own message may quote a value that the caller gave beside the words. */
function tell({ code, message, hint, stepId, constraintId }: PlanProblem): object {
  const said = constraintId === undefined ? { message } : { constraintId };
  return { code, stepId, ...said, hint: HINTS_WITHHELD.has(code) ? undefined : hint };
}
