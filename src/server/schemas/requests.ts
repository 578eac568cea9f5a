import { z } from "@hono/zod-openapi";
import { isRecord } from "../../model/facts.js";
import { OBJECTIVES } from "../../model/goal.js";
import { LANGUAGES } from "../../model/planning.js";
import { RISK_LEVELS } from "../../model/risk.js";

const LONGEST_WAIT_MS = 60_000;
const LONGEST_BUDGET_MS = 30_000;

export const name = z
  .string()
  .min(1)
  .max(512)
  .refine((text) => !text.includes("\0"), "It must not hold a NUL");
export const names = z.array(name).max(1000);
export const reason = z.string().max(10_000);
const amount = z.number().min(0);

/** Passed on as it is: a record's schema would drop a fact named `__proto__`. */
export const factValues = z
  .unknown()
  .refine(isRecord, "It must be an object")
  .openapi({ type: "object", additionalProperties: true }) as z.ZodType<Record<string, unknown>>;

/** Enumerated values are accepted in any letter case. */
export function choice<const Choice extends string>(choices: readonly Choice[]): z.ZodType<Choice> {
  const normal = (given: unknown): unknown =>
    choices.find((each) => typeof given === "string" && each.toLowerCase() === given.toLowerCase()) ?? given;
  return z.preprocess(normal, z.enum(choices));
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  const number = (text: unknown): unknown => (typeof text === "string" && /^\d+$/.test(text) ? Number(text) : text);
  return z.preprocess(number, z.int().min(least).max(most));
}

export function waitQuery(defaultMs: number): z.ZodObject<{ waitMs: z.ZodDefault<z.ZodType<number>> }> {
  const description = "How long to wait for the run to end or to need a person, before answering with it as it stands.";
  return z.strictObject({ waitMs: wholeNumber(0, LONGEST_WAIT_MS).default(defaultMs).describe(description) });
}

export const planFields = {
  input: factValues.describe("Values, by fact name.").optional(),
  objective: choice(OBJECTIVES).optional(),
  weights: z.strictObject({ latency: amount, cost: amount, risk: amount, confidence: amount }).partial().optional(),
  minConfidence: amount.max(1).optional(),
  maxRisk: choice(RISK_LEVELS).optional(),
  maxCost: amount.optional(),
  deadlineMs: amount.optional(),
  budgetMs: amount.max(LONGEST_BUDGET_MS).describe("In place of the catalog's `maxPlanningTimeMs`.").optional(),
  language: choice(LANGUAGES).optional(),
  down: names.describe("Capabilities to plan without, as if they were down.").optional(),
};

export const contextField = factValues.describe("Intent, conversation, correlation, workflow and UI.").optional();

export const askField = z.string().describe("A request in words, in place of a goal.").optional();

export const planDocument = z
  .union([z.string(), factValues])
  .describe("`{ steps, outputs }`, or a text that holds it.");

export const untrusted = z.boolean().describe("A model wrote the plan. An agent's always counts so.").optional();
