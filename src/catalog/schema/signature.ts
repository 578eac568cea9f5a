import { z } from "zod";
import type { Validator } from "../../model/capability.js";
import { messageOf } from "../../model/diagnostic.js";
import { isRecord, type JsonSchema } from "../../model/facts.js";
import { compileSchema } from "../json-schema.js";
import { formatPath, type Key } from "../place.js";
import { complain, copyData } from "./primitives.js";

/** A capability's `input` or `output`, whichever way it was written. */
export interface Signature {
  required: readonly string[];
  optional: readonly string[];
  schema: JsonSchema;
  check: Validator;
}

type Side = "input" | "output";
type Written = z.ZodObject | Readonly<Record<string, unknown>>;

const HINT = "Give z.object({ … }) from zod 4, or a JSON Schema with `properties`. Its keys are facts.";

export function signature(side: Side): z.ZodType<Signature, Written> {
  return z
    .custom<Written>()
    .transform((written, context) => {
      try {
        if (written instanceof z.ZodObject) return fromZod(written, side);
        if (isRecord(written) && isRecord(written.properties) && (written.type ?? "object") === "object") {
          return fromJsonSchema(copyData(written, context) as Record<string, unknown>);
        }
      } catch (error) {
        return complain(context, `is not a usable schema: ${messageOf(error)}`, { code: "INVALID_SCHEMA", hint: HINT });
      }
      return complain(context, "must be the schema of an object", { code: "INVALID_SCHEMA", hint: HINT });
    })
    .meta({ type: "object", required: ["properties"] });
}

function fromJsonSchema(schema: Record<string, unknown>): Signature {
  const check = compileSchema(schema);
  const required = new Set(schema.required as string[] | undefined);
  const keys = [...new Set([...Object.keys(schema.properties as object), ...required])];
  return {
    required: keys.filter((key) => required.has(key)),
    optional: keys.filter((key) => !required.has(key)),
    schema,
    check,
  };
}

function fromZod(schema: z.ZodObject, side: Side): Signature {
  const keys = Object.keys(schema.shape);
  const optional = keys.filter((key) => schema.shape[key]._zod.optin !== undefined);
  return {
    required: keys.filter((key) => !optional.includes(key)),
    optional,
    schema: JSON.parse(JSON.stringify(z.toJSONSchema(schema, { io: side, unrepresentable: "any" }))),
    check: (value) => checkWithZod(schema, value, side),
  };
}

function checkWithZod(schema: z.ZodObject, value: unknown, side: Side): ReturnType<Validator> {
  try {
    const result = schema.safeParse(value);
    if (!result.success) return { ok: false, problem: result.error.issues.slice(0, 5).map(describeIssue).join("; ") };
    // zod drops the keys that it does not know, but `requires` may have added facts to the input.
    return { ok: true, value: side === "input" && isRecord(value) ? { ...value, ...result.data } : result.data };
  } catch {
    return { ok: false, problem: "its schema threw an error, or has an asynchronous check" };
  }
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const message = issue.code === "unrecognized_keys" ? "has a key that is not allowed" : issue.message;
  return issue.path.length === 0 ? message : `${formatPath(issue.path as Key[])}: ${message}`;
}
