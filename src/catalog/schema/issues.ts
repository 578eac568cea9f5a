import type { z } from "zod";
import { isRecord } from "../../model/facts.js";
import { nearest, suggestion } from "../../model/nearest.js";
import { at, formatPath, type Key, type Place } from "../place.js";
import type { Problems } from "../problems.js";

type Issue = z.core.$ZodIssue;

interface Finding {
  code: string;
  path: Key[];
  message: string;
  hint: string;
}

/**
 * Parses a mapping and reports what is wrong with its shape. It then tries again without the keys at
 * fault, so that the references and expressions in the others are checked in the same pass.
 */
export function parseShape<Value>(
  schema: z.ZodType<Value>,
  input: unknown,
  place: Place,
  problems: Problems,
): { value: Value; broken: boolean } | undefined {
  const first = schema.safeParse(input);
  if (first.success) return { value: first.data, broken: false };
  let remainder = input;
  for (let round = 0; round < 4; round++) {
    const result = schema.safeParse(remainder, { reportInput: true });
    if (result.success) return { value: result.data, broken: true };
    for (const { code, path, message, hint } of result.error.issues.flatMap((issue) => explain(issue, []))) {
      if (round === 0) problems.error(code, at(place, ...path), message, hint);
      remainder = without(remainder, code === "UNKNOWN_KEY" ? path : path.slice(0, 1));
    }
  }
  return undefined;
}

function without(value: unknown, [key, ...rest]: readonly Key[]): unknown {
  if (Array.isArray(value)) return value.map((item, index) => (index === key ? without(item, rest) : item));
  if (!isRecord(value) || key === undefined) return value;
  if (rest.length > 0) return key in value ? { ...value, [key]: without(value[key], rest) } : value;
  const copy = { ...value };
  delete copy[key];
  return copy;
}

function explain(issue: Issue, parent: readonly Key[]): Finding[] {
  const path = [...parent, ...(issue.path as Key[])];
  const name = path.length === 0 ? "it" : formatPath(path);
  if (issue.code === "unrecognized_keys")
    return issue.keys.map((key) => unknownKey(key, path, issue.message.split(" ")));
  if (issue.code === "invalid_union") {
    // The form that the user meant is the one whose type they used.
    const meant = issue.errors.find((branch) => !branch.some(isWrongForm));
    if (meant !== undefined) return meant.flatMap((inner) => explain(inner, path));
  }
  if (issue.code === "custom") {
    const { code = "INVALID_VALUE", hint = "See the catalog reference." } = issue.params ?? {};
    return [{ code, path, message: `${name} ${issue.message}.`, hint }];
  }
  if (issue.input === undefined && path.length > 0) {
    return [{ code: "MISSING_KEY", path, message: `${name} is missing.`, hint: `Add \`${path.at(-1)}\`.` }];
  }
  const { wanted, hint } = requirementOf(issue);
  return [{ code: "INVALID_VALUE", path, message: `${name} must ${wanted}.`, hint }];
}

function unknownKey(key: string, path: readonly Key[], known: readonly string[]): Finding {
  const where = path.length === 0 ? "" : ` in ${formatPath(path)}`;
  const hint = suggestion(key, known);
  return { code: "UNKNOWN_KEY", path: [...path, key], message: `unknown key "${key}"${where}.`, hint };
}

function isWrongForm(issue: Issue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === "invalid_value") return typeof issue.input !== "string" || typeof issue.values[0] !== "string";
  if (issue.code === "invalid_union") return issue.errors.every((branch) => branch.some(isWrongForm));
  return issue.code === "invalid_type" && !(issue.expected === "int" && typeof issue.input === "number");
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
};

function formsOf(issue: Issue): string[] {
  if (issue.code === "invalid_union") return issue.errors.flat().flatMap(formsOf);
  if (issue.code === "invalid_value") return issue.values.map(String);
  return issue.code === "invalid_type" && issue.expected !== "function"
    ? [TYPE_NAMES[issue.expected] ?? issue.expected]
    : [];
}

function requirementOf(issue: Issue): { wanted: string; hint: string } {
  const forms = [...new Set(formsOf(issue))];
  switch (issue.code) {
    case "invalid_value": {
      const match = typeof issue.input === "string" ? nearest(issue.input, forms) : undefined;
      const hint = match === undefined ? "Letter case does not matter." : `Did you mean "${match}"?`;
      return { wanted: `be one of ${forms.join(", ")}`, hint };
    }
    case "invalid_type":
    case "invalid_union":
      return { wanted: `be ${forms.join(" or ")}, not ${kindOf(issue.input)}`, hint: typeHint(forms, issue.input) };
    case "too_small":
      if (issue.origin === "string" || issue.origin === "array") {
        return { wanted: "not be empty", hint: "Fill it in, or remove it." };
      }
      return { wanted: `be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`, hint: "Raise it." };
    case "too_big":
      return { wanted: `be at most ${issue.maximum}`, hint: issue.maximum === 1 ? "Write 95% as 0.95." : "Lower it." };
    default:
      return { wanted: "have another form", hint: issue.message };
  }
}

function kindOf(value: unknown): string {
  if (value === null || value === undefined) return "empty";
  if (Array.isArray(value)) return "a list";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  return TYPE_NAMES[typeof value] ?? `a ${typeof value}`;
}

function typeHint(forms: readonly string[], input: unknown): string {
  if (input === null) return "Give it a value, or remove it.";
  if (input === true && forms.includes("false")) return "Name a capability, or write false.";
  if (typeof input === "number" && forms.includes("a whole number")) return "Round it.";
  if (forms.includes("text")) return "Put it in quotes if it is meant as text.";
  if (forms.includes("a list")) return "Write it as [a, b], or with one `- item` to a line.";
  if (forms.includes("a mapping")) return "Write it as { key: value }.";
  if (forms.includes("true or false")) return "Write true or false, without quotes.";
  return "Write a plain number, with no quotes or unit.";
}
