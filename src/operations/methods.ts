import type { z } from "zod";
import { RumoError } from "../model/diagnostic.js";
import { isRecord } from "../model/facts.js";
import { nearest } from "../model/nearest.js";
import type { Fields } from "./fields.js";
import { identityFields, invalidOption } from "./identity.js";
import { isOperation, type Methods, type Operation, type Operations, perform } from "./operation.js";

/** What other tools call these options. */
const SYNONYMS = new Map([
  ["idempotencyKey", "key"],
  ["file", "catalog"],
  ["database", "db"],
]);

/** A method for each operation, which checks what it is given and calls the handler. */
export function methodsOf<Table extends Operations>(operations: Table, context: object): Methods<Table> {
  const methods = Object.entries(operations).map(([name, entry]) => [
    name,
    isOperation(entry) ? methodOf(name, entry, context) : methodsOf(entry, context),
  ]);
  return Object.fromEntries(methods);
}

function methodOf(method: string, declared: Operation, context: object): (...given: unknown[]) => Promise<unknown> {
  const { args = [], input, local } = declared;
  const fields: Fields = { ...identityFields, ...input, ...local };
  const optionNames = Object.keys(fields).filter((name) => !args.includes(name));
  return async (...given) => {
    const values = { ...knownOptions(method, given[args.length], optionNames) };
    for (const [position, name] of args.entries()) values[name] = given[position];
    return perform(declared, context, checkedValues(fields, values));
  };
}

/** Throws `INVALID_OPTION` for an option that is unknown or wrong. */
export function checkedOptions<Options>(method: string, options: Options | undefined, fields: Fields): Options {
  return checkedValues(fields, knownOptions(method, options, Object.keys(fields))) as Options;
}

/** A misspelt option would otherwise drop a bound, a role or a key without a word. */
function knownOptions(method: string, options: unknown, names: readonly string[]): Record<string, unknown> {
  if (options === undefined) return {};
  if (!isRecord(options))
    throw new RumoError("invalid", "INVALID_OPTION", `The options of ${method} must be an object.`);
  const unknown = Object.keys(options).find((name) => options[name] !== undefined && !names.includes(name));
  if (unknown === undefined) return options;
  const meant = names.find((known) => known === SYNONYMS.get(unknown)) ?? nearest(unknown, names);
  const hint = meant === undefined ? `It has ${names.join(", ")}.` : `Did you mean "${meant}"?`;
  throw new RumoError("invalid", "INVALID_OPTION", `${method} has no option "${unknown}". ${hint}`);
}

/** Field by field, since most are absent. */
function checkedValues(fields: Fields, values: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const checked: Record<string, unknown> = {};
  for (const name in fields) {
    const field = fields[name] as z.ZodType;
    if (values[name] === undefined && field.type === "optional") continue;
    const result = field.safeParse(values[name]);
    if (!result.success) throw invalidValue(name, result.error.issues[0] as z.core.$ZodIssue);
    checked[name] = result.data;
  }
  return checked;
}

function invalidValue(name: string, { path, message }: z.core.$ZodIssue): RumoError {
  const isInList = path.some((part) => typeof part === "number");
  const subject = [name, ...path].join(".");
  if (message.startsWith("must") || message.startsWith("is "))
    return invalidOption(isInList ? `${name}[${String(path[0])}]` : subject, message);
  return invalidOption(subject, `is not valid: ${message}`);
}
