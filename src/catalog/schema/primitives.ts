import { z } from "zod";
import { Decimal } from "../../model/decimal.js";
import { isRecord, type JsonSchema } from "../../model/facts.js";
import type { Key } from "../place.js";
import { numberTemplate } from "../reading/catalog-digits.js";
import { MAX_DEPTH } from "../reading/unreadable.js";

/** Raises a problem that has a hint, and perhaps a code, of its own. The message follows the key's name. */
export function complain(
  context: z.RefinementCtx,
  message: string,
  detail: { hint: string; code?: string; path?: Key[] },
): never {
  context.addIssue({ code: "custom", message, path: detail.path ?? [], params: detail });
  return z.NEVER;
}

/** A mapping with a fixed set of keys. The message of an unknown key's issue lists the known ones. */
export function object<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).join(" ");
  return z.strictObject(shape, { error: (issue) => (issue.code === "unrecognized_keys" ? known : undefined) });
}

export function listOf<Out, In>(item: z.ZodType<Out, In>): z.ZodType<Out[], readonly In[]> {
  return z.array(item);
}

export function oneOrMany<Out, In>(item: z.ZodType<Out, In>): z.ZodType<Out[], In | readonly In[]> {
  return z.union([item.transform((one) => [one]), z.array(item)]);
}

/** A mapping whose keys are the user's. zod's own record would drop a key named `__proto__`. */
export function mapOf<Out, In>(
  value: z.ZodType<Out, In>,
): z.ZodType<Record<string, Out>, Readonly<Record<string, In>>> {
  const schema = z.custom<Readonly<Record<string, In>>>().transform((input, context) => {
    if (!isPlainObject(input)) {
      context.addIssue({ code: "invalid_type", expected: "object", input });
      return z.NEVER;
    }
    const map: Record<string, Out> = Object.create(null);
    for (const [key, entry] of Object.entries(input)) {
      const result = value.safeParse(entry, { reportInput: true });
      if (result.success) map[key] = result.data;
      for (const issue of result.error?.issues ?? []) context.addIssue({ ...issue, path: [key, ...issue.path] });
    }
    return map;
  });
  // A getter, so that only the script that publishes the JSON Schema pays for the conversion.
  return schema.meta({
    type: "object",
    get additionalProperties() {
      const { $schema: _, ...converted } = z.toJSONSchema(value, { io: "input", unrepresentable: "any" });
      return converted;
    },
  });
}

type AnyCase<Value extends string> = Value | Lowercase<Value> | Uppercase<Value>;

/** One of a fixed set of words, in any letter case. */
export function choice<const Value extends string>(values: readonly Value[]): z.ZodType<Value, AnyCase<Value>> {
  const byLowerCase = new Map(values.map((value) => [value.toLowerCase(), value]));
  const schema = z.custom<AnyCase<Value>>().transform((input, context) => {
    const value = typeof input === "string" ? byLowerCase.get(input.toLowerCase()) : undefined;
    if (value === undefined) context.addIssue({ code: "invalid_value", values: [...values], input });
    return value ?? z.NEVER;
  });
  const anyCase = values.join("|").replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
  return schema.meta({ anyOf: [{ enum: [...values] }, { type: "string", pattern: `^(${anyCase})$` }] });
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (!isRecord(value)) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function isJsonData(value: unknown, depth = 0): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (value === null || typeof value === "string" || typeof value === "boolean") return true;
  if (depth >= MAX_DEPTH) return false;
  if (Array.isArray(value)) return value.every((item) => isJsonData(item, depth + 1));
  return (
    isPlainObject(value) && Object.values(value).every((item) => item === undefined || isJsonData(item, depth + 1))
  );
}

/** A copy of JSON data, so that later changes to the caller's object do not reach the catalog. */
export function copyData(value: unknown, context: z.RefinementCtx): unknown {
  if (isJsonData(value)) return JSON.parse(JSON.stringify(value));
  return complain(context, `must be JSON data, at most ${MAX_DEPTH} levels deep`, {
    hint: "Use text, finite numbers, true, false, null, lists and mappings.",
  });
}

/** What a handler sends. Its strings are templates. */
export const data = z.unknown().transform((value, context) => copyData(withNumberTemplates(value, 0), context));

function withNumberTemplates(value: unknown, depth: number): unknown {
  if (typeof value === "bigint" || value instanceof Decimal) return numberTemplate(String(value));
  if (depth >= MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => withNumberTemplates(item, depth + 1));
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withNumberTemplates(item, depth + 1)]));
}

export const jsonSchema = z
  .custom<JsonSchema>()
  .transform((value, context) => {
    if (typeof value === "boolean" || isPlainObject(value)) return copyData(value, context) as JsonSchema;
    return complain(context, "must be a JSON Schema", { hint: "For example: { type: integer, minimum: 1 }" });
  })
  .meta({ anyOf: [{ type: "object" }, { type: "boolean" }] });

export const text = z.string().min(1);
export const names = listOf(text);
export const flag = z.boolean();
export const amount = z.number().min(0);
export const fraction = z.number().min(0).max(1);
export const count = z.int().min(0);
export const positiveCount = z.int().min(1);
/** Longer than this, a Node.js timer fires at once. */
export const timerMs = amount.max(2 ** 31 - 1);

/** Text that YAML may have read as a number: a version, a header's value, a command's argument. */
export const label = z.union([text, z.number().transform(String)]);
export const scalarText = z.union([z.string(), z.number().transform(String), flag.transform(String)]);
/** CEL. A bare number or boolean is an expression too. */
export const expression = z.union([text, z.number().transform(String), flag.transform(String)]);

/** `./handlers.mjs#name`; without a name, the default export. */
export const moduleReference = text.transform((reference, context) => {
  const hash = reference.lastIndexOf("#");
  const path = hash < 0 ? reference : reference.slice(0, hash);
  const exportName = hash < 0 ? "default" : reference.slice(hash + 1);
  if (path !== "" && exportName !== "") return { kind: "module" as const, path, exportName };
  return complain(context, "must name a file and its export", { hint: "For example: ./handlers.mjs#release" });
});

/** The one value that is set in a mapping of alternatives. */
export function soleValue<Value>(
  options: Record<string, Value | undefined>,
  context: z.RefinementCtx,
  keys: string,
): Value {
  const [value, ...others] = Object.values(options).filter((option) => option !== undefined);
  if (value !== undefined && others.length === 0) return value;
  return complain(context, "must have exactly one key", { hint: `Give one of: ${keys}.` });
}

export const aka = text.describe("For an imported id that ends in a hash: the name to write in its place.");
