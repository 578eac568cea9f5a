import type { z } from "zod";
import type { Diagnostic } from "../../model/diagnostic.js";
import { nearest } from "../../model/nearest.js";
import { invalidRequest } from "./errors.js";

const MOST_DIAGNOSTICS = 20;
const LONGEST_QUOTE = 80;
const IDENTITY_FIELDS = ["tenant", "user", "role", "roles", "agent", "via", "principal"];

export function validated<Value>(schema: z.ZodType<Value>, data: unknown, part: "body" | "query"): Value {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, MOST_DIAGNOSTICS);
  throw invalidRequest(issues.flatMap((issue) => diagnosticsOf(issue, part, schema)).slice(0, MOST_DIAGNOSTICS));
}

/** A query holds only texts. One that its field does not take as a text is read as the number or boolean that it spells. */
export function typedQuery({ shape }: z.ZodObject, texts: Readonly<Record<string, string | undefined>>): object {
  const typed = ([name, text]: [string, string | undefined]): [string, unknown] => {
    const field = Object.hasOwn(shape, name) ? (shape[name] as z.ZodType) : undefined;
    const isOther =
      text !== undefined && /^(\d+(\.\d+)?|true|false)$/.test(text) && field?.safeParse(text).success === false;
    return [name, !isOther ? text : /\d/.test(text) ? Number(text) : text === "true"];
  };
  return Object.fromEntries(Object.entries(texts).map(typed));
}

function diagnosticsOf(issue: z.core.$ZodIssue, part: string, schema: z.ZodType): Diagnostic[] {
  const path = issue.path.join(".");
  if (issue.code !== "unrecognized_keys") {
    const subject = path === "" ? `The ${part}` : `"${path}"`;
    const problem = /^(must|is) /.test(issue.message) ? ` ${issue.message}` : `: ${issue.message}`;
    return [{ code: "INVALID_REQUEST", message: `${subject}${problem}.`, path }];
  }
  const known = path === "" && "shape" in schema ? Object.keys(schema.shape as object) : [];
  return issue.keys.slice(0, MOST_DIAGNOSTICS).map((wholeKey) => {
    const key = wholeKey.slice(0, LONGEST_QUOTE);
    return { code: "UNKNOWN_FIELD", message: `The ${part} takes no "${key}".`, path, hint: hintFor(key, known) };
  });
}

function hintFor(key: string, known: readonly string[]): string | undefined {
  if (IDENTITY_FIELDS.includes(key)) return "The tenant, user and roles come from the credential alone.";
  const suggestion = nearest(key, known);
  return suggestion && `Did you mean "${suggestion}"?`;
}
