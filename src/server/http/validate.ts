import type { z } from "@hono/zod-openapi";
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

function diagnosticsOf(issue: z.core.$ZodIssue, part: string, schema: z.ZodType): Diagnostic[] {
  const path = issue.path.join(".");
  if (issue.code !== "unrecognized_keys") {
    const subject = path === "" ? `The ${part}` : `"${path}"`;
    return [{ code: "INVALID_REQUEST", message: `${subject}: ${issue.message}.`, path }];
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
