import { z } from "zod";
import { isRecord } from "../model/facts.js";

/** The fields of an operation's input, by name. */
export type Fields = Readonly<Record<string, z.ZodType>>;

/** An object with those fields. */
export type ValuesOf<Shape> = {
  [Name in keyof Shape as Shape[Name] extends z.ZodOptional ? never : Name]: z.output<Shape[Name]>;
} & { [Name in keyof Shape as Shape[Name] extends z.ZodOptional ? Name : never]?: z.output<Shape[Name]> };

const LONGEST_NAME = 512;
export const NAME_RULE = `must be a text of 1 to ${LONGEST_NAME} characters, with no NUL and no half of a surrogate pair`;
/** A database would refuse it, or store another name. */
const UNSTORABLE = /[\0\p{Surrogate}]/u;

export function isName(value: unknown): value is string {
  return typeof value === "string" && value !== "" && value.length <= LONGEST_NAME && !UNSTORABLE.test(value);
}

export const name = z.string(NAME_RULE).refine(isName, NAME_RULE).meta({ minLength: 1, maxLength: LONGEST_NAME });
export const text = z.string("must be a text");
export const flag = z.boolean("must be true or false");
/** A conversation's id, which many programs keep as a number. */
export const scope = z.union([z.string(), z.number().transform(String)], "must be a text");
export const amount = z.number("must be a number, zero or more").min(0);
export const names: z.ZodType<readonly string[]> = z.array(name, "must be a list of texts");

export function callback<Callback>(): z.ZodType<Callback> {
  return z.custom<Callback>((given) => typeof given === "function", "must be a function");
}

export function numberUpTo(most: number): z.ZodNumber {
  return z.number(`must be a number from 0 to ${most}`).min(0).max(most);
}

export function wholeNumber(least: number, most?: number): z.ZodNumber {
  const range = most === undefined ? `of ${least} or more` : `from ${least} to ${most}`;
  const atLeast = z.int(`must be a whole number ${range}`).min(least);
  return most === undefined ? atLeast : atLeast.max(most);
}

/** Enumerated values are accepted in any letter case. */
export function choice<const Choice extends string>(choices: readonly Choice[]): z.ZodType<Choice> {
  const normal = (given: unknown): unknown =>
    choices.find((each) => typeof given === "string" && each.toLowerCase() === given.toLowerCase()) ?? given;
  return z.preprocess(normal, z.enum(choices, `must be one of ${choices.join(", ")}`));
}

/** Passed on as it is: a record's schema would drop a fact named `__proto__`. */
export const factValues = z
  .unknown()
  .refine(isRecord, "must be an object")
  .meta({ type: "object", additionalProperties: true }) as z.ZodType<Readonly<Record<string, unknown>>>;

/** For a value whose handler says better than a schema can what is wrong with it. */
export function judgedByHandler<Value>(): z.ZodType<Value> {
  return z.unknown().optional() as z.ZodType<Value>;
}

/** Answers may gain fields, so every object in one is open. */
export const anyObject = z.looseObject({});
