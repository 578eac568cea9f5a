import { Decimal, isExactNumber } from "../model/decimal.js";

export type Fields = Readonly<Record<string, unknown>>;

const TYPES = new Set(["string", "number", "integer", "boolean", "object", "array", "null"]);

const isText = (value: unknown): boolean => typeof value === "string";
const isCount = (value: unknown): boolean => Number.isInteger(value) && Number(value) >= 0;
/** A catalog's schema holds doubles alone, and a rounded id must not be offered as a choice. */
const isShort = (value: unknown): boolean =>
  !(typeof value === "bigint" || value instanceof Decimal) &&
  (typeof value !== "object" || value === null || Object.values(value).every(isShort));

/** The keywords that hold no schema, each with the test that keeps a mistake in it from breaking the catalog. */
const PLAIN_KEYWORDS: Readonly<Record<string, (value: unknown) => boolean>> = {
  format: isText,
  enum: (value) => Array.isArray(value) && value.length > 0 && isShort(value),
  const: isShort,
  default: isShort,
  pattern: isPattern,
  minLength: isCount,
  maxLength: isCount,
  minimum: Number.isFinite,
  maximum: Number.isFinite,
  exclusiveMinimum: Number.isFinite,
  exclusiveMaximum: Number.isFinite,
  multipleOf: (value) => Number.isFinite(value) && Number(value) > 0,
  minItems: isCount,
  maxItems: isCount,
  uniqueItems: (value) => typeof value === "boolean",
  minProperties: isCount,
  maxProperties: isCount,
};

const LEFT_TO_THE_SERVER = [
  ...["not", "if", "contains", "propertyNames", "patternProperties", "prefixItems", "$dynamicRef"],
  ...["dependencies", "dependentRequired", "dependentSchemas", "unevaluatedProperties", "unevaluatedItems"],
];

function isPattern(value: unknown): boolean {
  try {
    return typeof value === "string" && new RegExp(value, "u") instanceof RegExp;
  } catch {
    return false;
  }
}

/** Kubernetes says `type: string` of a port or a count that may also be a number. */
function isIntOrString(schema: Fields): boolean {
  return schema.format === "int-or-string" || schema["x-kubernetes-int-or-string"] === true;
}

export function typesOf(schema: Fields): string[] {
  return [...new Set([schema.type, isIntOrString(schema) ? ["integer", "string"] : []].flat())].filter(
    (each): each is string => TYPES.has(each as string),
  );
}

/** A schema's own assertions in JSON Schema 2020-12, from any draft or OpenAPI dialect. */
export function plainKeywords(schema: Fields, dropped: Set<string>): Record<string, unknown> {
  const given = withNumericBounds(schema);
  const kept: Record<string, unknown> = {};
  const nullable = schema.nullable === true || schema["x-nullable"] === true;
  const types = typesOf(schema);
  if (nullable && types.length > 0 && !types.includes("null")) types.push("null");
  if (types.length > 0) kept.type = types.length === 1 ? types[0] : types;
  for (const [keyword, isValid] of Object.entries(PLAIN_KEYWORDS)) {
    if (given[keyword] === undefined) continue;
    if (isValid(given[keyword])) kept[keyword] = JSON.parse(JSON.stringify(given[keyword]));
    else dropped.add(keyword);
  }
  if (isIntOrString(schema)) kept.format = "int-or-string";
  if (Array.isArray(kept.enum)) kept.enum = choicesOf(kept.enum, types, nullable);
  for (const keyword of LEFT_TO_THE_SERVER) if (schema[keyword] !== undefined) dropped.add(keyword);
  return kept;
}

/** YAML reads the unquoted `1` of a string's `enum` as a number, which no value could then match. */
function choicesOf(choices: readonly unknown[], types: readonly string[], nullable: boolean): unknown[] {
  const onlyText = types.length > 0 && types.every((type) => type === "string" || type === "null");
  const typed = choices.map((choice) => (onlyText && typeof choice !== "object" ? String(choice) : choice));
  return [...new Set(nullable ? [...typed, null] : typed)];
}

/** Draft 4 writes `minimum: 0, exclusiveMinimum: true`. */
function withNumericBounds(schema: Fields): Fields {
  const given = { ...schema };
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    for (const key of [flag, bound]) if (isExactNumber(given[key])) given[key] = Number(given[key]);
    if (typeof given[flag] !== "boolean") continue;
    given[flag] = schema[flag] ? given[bound] : undefined;
    if (schema[flag]) given[bound] = undefined;
  }
  return given;
}
