import { compileExpression, type Expression, ExpressionError } from "../policy/expression.js";
import { compileTemplate } from "../policy/template.js";
import { at, formatPath, type Key, type Place } from "./place.js";
import type { Problems } from "./problems.js";

/** An expression or a template, with the variables that exist where it stands. */
export interface Snippet {
  form: "expression" | "template";
  source: string;
  path: readonly Key[];
  variables: readonly string[];
}

export const STEP_VARIABLES: readonly string[] = ["facts", "principal", "now"];
export const CALL_VARIABLES: readonly string[] = [...STEP_VARIABLES, "env"];
export const REPLY_VARIABLES: readonly string[] = [...STEP_VARIABLES, "result", "response"];

export function expressionAt(source: string | undefined, path: readonly Key[], variables = STEP_VARIABLES): Snippet[] {
  return source === undefined ? [] : [{ form: "expression", source, path, variables }];
}

export function expressionsAt(
  map: Readonly<Record<string, string>> | undefined,
  path: readonly Key[],
  variables = STEP_VARIABLES,
): Snippet[] {
  return Object.entries(map ?? {}).flatMap(([key, source]) => expressionAt(source, [...path, key], variables));
}

/** Every string in `data`, at any depth. */
export function templatesAt(data: unknown, path: readonly Key[], variables = STEP_VARIABLES): Snippet[] {
  if (typeof data === "string") return [{ form: "template", source: data, path, variables }];
  if (typeof data !== "object" || data === null) return [];
  const entries: [Key, unknown][] = Array.isArray(data) ? [...data.entries()] : Object.entries(data);
  return entries.flatMap(([key, value]) => templatesAt(value, [...path, key], variables));
}

export function compileSnippet({ form, source }: Pick<Snippet, "form" | "source">): Expression | ExpressionError {
  try {
    return form === "template" ? compileTemplate(source) : compileExpression(source);
  } catch (error) {
    if (error instanceof ExpressionError) return error;
    throw error;
  }
}

/** The facts that an expression reads. One that does not compile reads none, and is reported where it is declared. */
export function factsOf(source: string, form: Snippet["form"] = "expression"): readonly string[] {
  const compiled = compileSnippet({ form, source });
  return compiled instanceof ExpressionError ? [] : compiled.facts;
}

export function readsVariable(snippet: Pick<Snippet, "form" | "source">, variable: string): boolean {
  const compiled = compileSnippet(snippet);
  return !(compiled instanceof ExpressionError) && compiled.variables.has(variable);
}

export function checkSnippets(snippets: readonly Snippet[], place: Place, problems: Problems): void {
  for (const snippet of snippets) {
    const compiled = compileSnippet(snippet);
    if (compiled instanceof ExpressionError) {
      const message = `${formatPath(snippet.path)} does not compile: ${compiled.message}`;
      const code = snippet.form === "template" ? "INVALID_TEMPLATE" : "INVALID_EXPRESSION";
      problems.error(code, at(place, ...snippet.path), message, syntaxHint(snippet));
      continue;
    }
    for (const variable of compiled.variables) {
      if (snippet.variables.includes(variable)) continue;
      const message = `${formatPath(snippet.path)} reads \`${variable}\`, which does not exist there.`;
      problems.error("UNKNOWN_VARIABLE", at(place, ...snippet.path), message, variableHint(variable, snippet));
    }
  }
}

function syntaxHint({ form, source, variables }: Snippet): string {
  if (form === "template") return `Each \${…} holds a CEL expression over ${variables.join(", ")}.`;
  if (source.includes("${")) return "This is an expression, not a template: leave out the ${ }.";
  return `Write a CEL expression over ${variables.join(", ")}. Text inside it needs quotes of its own.`;
}

function variableHint(variable: string, { variables }: Snippet): string {
  if (variable === "env")
    return "Only a handler's templates, a service and a tenant's env may read `env`, so that it is never stored or printed.";
  if (variable === "totals") return "Only a guard may read `totals`. A policy reads `context.totals`.";
  if (variable === "idempotencyKey") return "Only the templates of a write's handler may read `idempotencyKey`.";
  return `It may read ${variables.join(", ")}.`;
}
