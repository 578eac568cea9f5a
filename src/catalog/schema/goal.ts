import { z } from "zod";
import { FAILURE_RULES, OBJECTIVES } from "../../model/goal.js";
import { RISK_LEVELS } from "../../model/risk.js";
import { availability } from "./availability.js";
import {
  amount,
  choice,
  complain,
  expression,
  fraction,
  listOf,
  mapOf,
  names,
  object,
  oneOrMany,
  positiveCount,
  text,
} from "./primitives.js";

const weights = object({ latency: amount, cost: amount, risk: amount, confidence: amount })
  .partial()
  .superRefine((given, context) => {
    if (Object.values(given).some((weight) => weight > 0)) return;
    complain(context, "must have a weight above zero", { hint: "For example: { latency: 2, cost: 1 }" });
  });

/** What goals and tenants both may ask of a plan. */
export const preferences = {
  objective: choice(OBJECTIVES).describe("How plans are ranked. Default COMPLETE_TASK.").optional(),
  weights: weights.describe("For the BALANCED objective.").optional(),
  minConfidence: fraction.describe("The lowest confidence of any step.").optional(),
  maxRisk: choice(RISK_LEVELS).describe("The highest risk of any step.").optional(),
  maxCost: amount.describe("The most that a plan may cost.").optional(),
  deadlineMs: amount.describe("Counts from the start of the run.").optional(),
};

const target = z.union([
  text.transform((fact): { fact: string; when?: string } => ({ fact })),
  object({ fact: text, when: expression.describe("The fact is wanted only if this is true.").optional() }),
]);

const each = object({
  in: text.describe("The fact that holds the list."),
  with: mapOf(expression).describe("The item goal's input, to an expression over `item` and `facts`.").optional(),
  goal: text.describe("The goal for each item."),
  else: text.describe("The goal for an item that a guard or policy refuses.").optional(),
  batch: positiveCount.describe("The most items to write in one call.").optional(),
});

export const goalSchema = object({
  id: text.describe("Its unique name."),
  description: z.string().describe("What it is for.").optional(),
  achieve: listOf(target).describe("The facts to reach.").optional(),
  inputs: names.describe("Facts whose values the caller must supply.").optional(),
  optional: names.describe("Facts whose values the caller may supply.").optional(),
  given: names.describe("Facts that simply hold at the start.").optional(),
  ...preferences,
  mandatory: oneOrMany(text).describe("Capabilities that every plan and replan contains.").optional(),
  onFailure: choice(FAILURE_RULES).describe("What happens with no plan left. Default compensate.").optional(),
  each: each.describe("In place of `achieve`: a goal for each item of a fact.").optional(),
  triggers: oneOrMany(text).describe("Phrases that resolve to this goal without a model.").optional(),
  affinity: text.describe("The agent to prefer wherever it can do the work.").optional(),
  available: availability.describe("When a run may start.").optional(),
});

export type GoalFields = z.output<typeof goalSchema>;
