import type { Catalog } from "../model/catalog.js";
import { type Diagnostic, RumoError } from "../model/diagnostic.js";
import { type Facts, isRecord, type JsonSchema, newFacts } from "../model/facts.js";
import type { Goal } from "../model/goal.js";
import { groupBy } from "../model/multimap.js";
import { suggestion } from "../model/nearest.js";
import { loneFact } from "./build/rebind.js";
import { compileSchema } from "./json-schema.js";

export function goalOf(catalog: Catalog, id: string): Goal {
  const goal = catalog.goals.get(id);
  if (goal !== undefined) return goal;
  const hint = suggestion(id, [...catalog.goals.keys()]);
  const message = `There is no goal "${id}".`;
  throw new RumoError("invalid", "UNKNOWN_GOAL", `${message} ${hint}`, [{ code: "UNKNOWN_GOAL", message, hint }]);
}

/**
 * The value of `--input name=text`. It stays a string unless the fact's schema, or failing that a
 * capability's `input`, allows none. Then it is read as JSON, and left as it is if that does not fit either.
 */
export function coerceInput(catalog: Catalog, name: string, text: string): unknown {
  const declared = catalog.facts.get(name)?.schema;
  const schemas = declared === undefined ? inputSchemasOf(catalog, name) : [declared];
  const accepts = (value: unknown): boolean => schemas.every((schema) => compileSchema(schema)(value).ok);
  if (accepts(text)) return text;
  const value = parseLiteral(text, name);
  // An ill-formed string, such as one that is too short, should be refused as that and not as a number.
  const wantsText = schemas.some((schema) => isRecord(schema) && schema.type === "string");
  return value === undefined || wantsText ? text : value;
}

function parseLiteral(text: string, name: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
  } catch {
    return undefined;
  }
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  const message = `The input "${name}" is too large a number to hold exactly. Declare the fact as a string.`;
  throw new RumoError("invalid", "INVALID_INPUT", message);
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
  for (const [name, value] of Object.entries(input)) {
    if (value === undefined) continue;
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
