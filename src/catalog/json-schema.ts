import { createRequire } from "node:module";
import type { Ajv2020, ErrorObject, ValidateFunction } from "ajv/dist/2020.js";
import type { Validator } from "../model/capability.js";
import { aligned, compareExactly, Decimal } from "../model/decimal.js";
import { messageOf, RumoError } from "../model/diagnostic.js";
import type { JsonSchema } from "../model/facts.js";

/** In doubles. It keeps the stand-ins for one run of ids clear of those for the next. */
const SPREAD = 65_537;
const MAX_REMEMBERED = 10_000;
const byIdentity = new WeakMap<object, Validator>();
const byText = new Map<string, Validator>();
let compiler: Ajv2020 | undefined;

/** ajv is slow to load and most catalogs have no schema. `require` keeps this module synchronous. */
function createCompiler(): Ajv2020 {
  const require = createRequire(import.meta.url);
  const ajv: typeof import("ajv/dist/2020.js") = require("ajv/dist/2020.js");
  const addFormats: (target: Ajv2020) => void = require("ajv-formats");
  const created = new ajv.Ajv2020({
    strict: false,
    strictNumbers: true,
    logger: false,
    addUsedSchema: false,
    ownProperties: true,
    // Tidying the generated code takes almost half of the time to compile it.
    code: { optimize: false },
  });
  addFormats(created);
  // In binary, 19.99 is no multiple of 0.01.
  created.removeKeyword("multipleOf").addKeyword({
    keyword: "multipleOf",
    type: "number",
    schemaType: "number",
    error: { message: ({ schema }) => `must be multiple of ${schema}` },
    errors: false,
    validate(divisor: number, value: number): boolean {
      const { a, b } = aligned(value, divisor);
      return a % b === 0n;
    },
  });
  return created;
}

/** Compiles a JSON Schema (2020-12). Throws `RumoError` if it is not one. Nothing is ever fetched for a `$ref`. */
export function compileSchema(schema: JsonSchema): Validator {
  const known = typeof schema === "object" ? byIdentity.get(schema) : undefined;
  if (known !== undefined) return known;
  if (byText.size >= MAX_REMEMBERED) {
    byText.clear();
    compiler = undefined;
  }
  const text = assertionsOf(schema);
  const validator = byText.get(text) ?? validatorOf(compile(schema));
  byText.set(text, validator);
  if (typeof schema === "object") byIdentity.set(schema, validator);
  return validator;
}

/** An imported catalog has thousands of schemas that differ only in their notes, and one validator serves those. */
function assertionsOf(schema: JsonSchema): string {
  if (typeof schema === "boolean") return String(schema);
  const description = typeof schema.description === "string" ? undefined : schema.description;
  return JSON.stringify({ ...schema, description, "x-documented": undefined });
}

function compile(schema: JsonSchema): ValidateFunction {
  compiler ??= createCompiler();
  try {
    if (typeof schema === "boolean") return compiler.compile(schema);
    // Earlier drafts are read as 2020-12. `$async` would answer with a promise, which looks like a yes.
    const { $schema: _draft, $async: _async, ...rest } = schema;
    return compiler.compile(rest);
  } catch (error) {
    throw new RumoError("invalid", "INVALID_SCHEMA", messageOf(error));
  }
}

function validatorOf(validate: ValidateFunction): Validator {
  return (value) => {
    try {
      if (validate(withDoubles(value, new Map()))) return { ok: true, value };
      return { ok: false, problem: describeError(validate.errors?.at(-1)) };
    } catch {
      return { ok: false, problem: "is nested too deeply to check against its schema" };
    }
  };
}

/** ajv knows only doubles, so it judges one in the place of each long number. Only what holds one is copied. */
function withDoubles(value: unknown, ids: Map<number, Map<bigint, number>>): unknown {
  if (typeof value === "bigint" || value instanceof Decimal) return standInFor(value, ids);
  // Bytes are judged by the shape that they have in JSON.
  if (value instanceof Uint8Array) return { base64: "" };
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  const entries = Object.entries(value);
  const replaced = entries.map(([key, field]) => [key, withDoubles(field, ids)] as const);
  if (replaced.every(([, field], index) => Object.is(field, entries[index]?.[1]))) return value;
  return Array.isArray(value) ? replaced.map(([, element]) => element) : Object.fromEntries(replaced);
}

function standInFor(value: bigint | Decimal, ids: Map<number, Map<bigint, number>>): number {
  const nearest = Number(value);
  if (!Number.isFinite(nearest)) return nearest;
  const step = Math.abs(nearest) * Number.EPSILON;
  // 100.0000000000000000001 is neither whole nor within a maximum of 100.
  if (value instanceof Decimal) return nearest + step * compareExactly(value, nearest);
  // Ids that are close round to one double, and `uniqueItems` must not take them for one id.
  if (Number.isSafeInteger(nearest)) return nearest;
  const alike = ids.get(nearest) ?? new Map<bigint, number>();
  if (!alike.has(value)) ids.set(nearest, alike.set(value, alike.size));
  return nearest - Math.sign(nearest) * step * SPREAD * (alike.get(value) ?? 0);
}

function describeError(error: ErrorObject | undefined): string {
  const where = error?.instancePath.slice(1).replaceAll("/", ".") ?? "";
  const allowed = error?.keyword === "enum" ? `: ${JSON.stringify(error.params.allowedValues)}` : "";
  return `${where} ${error?.message ?? "does not match its schema"}${allowed}`.trim();
}
