import type { Catalog } from "../model/catalog.js";
import { isJsonNumber } from "../model/decimal.js";
import { type Diagnostic, RumoError } from "../model/diagnostic.js";
import { type Facts, isRecord, type JsonSchema, newFacts } from "../model/facts.js";
import type { Goal } from "../model/goal.js";
import { parseJsonOrText } from "../model/json.js";
import { groupBy } from "../model/multimap.js";
import { suggestion } from "../model/nearest.js";
import { loneFact } from "./build/rebind.js";
import { isGlob } from "./glob.js";
import { compileSchema } from "./json-schema.js";

/** A schema's `type` or `format`, and how a value of it is written. */
const KINDS: readonly (readonly [kind: string, start: RegExp])[] = [
  ["object", /^\s*\{/],
  ["array", /^\s*\[/],
  ["int-or-string", /^(0|-?[1-9]\d*)$/],
];

export function goalOf(catalog: Catalog, id: string): Goal {
  const goal = catalog.goals.get(id);
  if (goal !== undefined) return goal;
  const hint = suggestion(id, [
    ...catalog.goals.keys(),
    ...catalog.tools.flatMap((tool) => (isGlob(tool.id) ? [] : tool.id)),
  ]);
  const message = `There is no goal "${id}".`;
  throw new RumoError("invalid", "UNKNOWN_GOAL", `${message} ${hint}`, [{ code: "UNKNOWN_GOAL", message, hint }]);
}

/**
 * The value of `--input name=text`. It stays a string unless the fact's schema, or failing that a capability's `input`,
 * names the kind that it is written as, or allows no string. Then it is read as JSON.
 */
export function coerceInput(catalog: Catalog, name: string, text: string): unknown {
  return coerce(schemasOf(catalog, name), name, text);
}

/** The same for an argument of a tool. One that the tool's schema does not describe is read as JSON if it can be. */
export function coerceArgument(schema: unknown, name: string, text: string): unknown {
  const { properties, $defs, definitions } = isRecord(schema) ? schema : newFacts();
  const property = isRecord(properties) && Object.hasOwn(properties, name) ? properties[name] : undefined;
  return isRecord(property) ? coerce([{ $defs, definitions, ...property }], name, text) : parseJsonOrText(text);
}

function coerce(schemas: readonly JsonSchema[], name: string, text: string): unknown {
  if (accept(schemas, text)) return textOrNamedKind(schemas, name, text);
  const value = parseJsonOrText(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
  // An ill-formed string, such as one that is too short, should be refused as that and not as a number.
  const wantsText = schemas.some((schema) => isRecord(schema) && schema.type === "string");
  return wantsText ? text : value;
}

/** Where a schema takes text and names another kind too, as a file's does, that kind's JSON must not be sent as text. */
function textOrNamedKind(schemas: readonly JsonSchema[], name: string, text: string): unknown {
  const named = KINDS.filter(([kind]) => schemas.some((schema) => namesKind(schema, kind)));
  if (named.length === 0) return text;
  const startsAsNamedKind = (given: string): boolean => named.some(([, start]) => start.test(given));
  const value = parseJsonOrText(text);
  if (!startsAsNamedKind(text)) {
    // JSON quotes come off only where they were needed.
    return typeof value === "string" && startsAsNamedKind(value) ? value : text;
  }
  if (typeof value !== "string" && accept(schemas, value)) return value;
  const message = `The input "${name}" starts like JSON, but is no JSON that its schema takes.`;
  const hint = "To give text, put it in JSON quotes.";
  throw new RumoError("invalid", "INVALID_INPUT", message, [{ code: "INVALID_INPUT", message, hint }]);
}

function namesKind(schema: unknown, kind: string): boolean {
  if (!isRecord(schema)) return false;
  const { type, format, anyOf, oneOf, allOf } = schema;
  return [type, format].flat().includes(kind) || [anyOf, oneOf, allOf].flat().some((each) => namesKind(each, kind));
}

/**
 * A long number may be given as the text of its digits, where its fact takes that number and not the text.
 * Rumo's answers write it so, and a caller in JavaScript has no other way.
 */
export function withLongNumberRead(catalog: Catalog, name: string, value: unknown): unknown {
  if (typeof value !== "string" || value.length < 16 || !isJsonNumber(value)) return value;
  const number = parseJsonOrText(value);
  const schemas = schemasOf(catalog, name);
  return typeof number !== "number" && !accept(schemas, value) && accept(schemas, number) ? number : value;
}

function accept(schemas: readonly JsonSchema[], value: unknown): boolean {
  return schemas.every((schema) => compileSchema(schema)(value).ok);
}

function schemasOf(catalog: Catalog, name: string): JsonSchema[] {
  const declared = catalog.facts.get(name)?.schema;
  return declared === undefined ? inputSchemasOf(catalog, name) : [declared];
}

const inputSchemas = new WeakMap<Catalog, Map<string, { fact: string; schema: JsonSchema }[]>>();

/** What the capabilities that have an `input` schema expect of this fact. */
function inputSchemasOf(catalog: Catalog, name: string): JsonSchema[] {
  let index = inputSchemas.get(catalog);
  if (index === undefined) {
    const expectations = [...catalog.capabilities.values()].flatMap(({ inputSchema, with: bindings }) => {
      if (!isRecord(inputSchema) || !isRecord(inputSchema.properties)) return [];
      const { $defs, definitions } = inputSchema;
      return Object.entries(inputSchema.properties).flatMap(([inner, property]) => {
        const binding = bindings?.[inner];
        const fact = binding === undefined ? inner : loneFact(binding);
        return fact !== undefined && isRecord(property) ? [{ fact, schema: { $defs, definitions, ...property } }] : [];
      });
    });
    index = groupBy(expectations, ({ fact }) => [fact]);
    inputSchemas.set(catalog, index);
  }
  return (index.get(name) ?? []).map(({ schema }) => schema);
}

/** The goal's input as facts. With `partial`, as for planning, required inputs may be missing. */
export function checkGoalInputs(
  catalog: Catalog,
  goal: Goal,
  input: Readonly<Record<string, unknown>>,
  options: { partial: boolean },
): Facts {
  if (!isRecord(input))
    throw new RumoError("invalid", "INVALID_INPUT", "The input must be an object of facts by name.");
  const facts = newFacts();
  const problems: Diagnostic[] = [];
  for (const [name, given] of Object.entries(input)) {
    if (given === undefined) continue;
    const value = withLongNumberRead(catalog, name, given);
    facts[name] = value;
    if (!goal.inputs.includes(name) && !goal.optional.includes(name)) {
      const hint = suggestion(name, [...goal.inputs, ...goal.optional]);
      problems.push({ code: "UNKNOWN_INPUT", message: `The goal "${goal.id}" has no input "${name}".`, hint });
      continue;
    }
    const problem = catalog.checkFact(name, value);
    if (problem === undefined) continue;
    problems.push({
      code: "INVALID_INPUT",
      message: `The input "${name}" is invalid: ${problem}.`,
      hint: "See the fact's schema.",
    });
  }
  for (const name of options.partial ? [] : goal.inputs) {
    if (name in facts) continue;
    const hint = `Give it a value, as in --input ${name}=…`;
    problems.push({ code: "MISSING_INPUT", message: `The goal "${goal.id}" needs the input "${name}".`, hint });
  }
  const [first] = problems;
  if (first === undefined) return facts;
  throw new RumoError("invalid", first.code, problems.map(({ message }) => message).join(" "), problems);
}
