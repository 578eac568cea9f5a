import type { Capability } from "../../model/capability.js";
import { isRecord } from "../../model/facts.js";
import type { ToolHandler } from "../../model/tool.js";
import { compileTemplate } from "../../policy/template.js";
import { factExpression, parenthesised } from "../build/rebind.js";

const PATH = /^(facts(?:\.\w+|\["[^"\\]*"\]))((?:\.\w+)*)$/;

/**
 * One expression for the arguments that a capability gives a tool, so that the tool's rules can read them as `input`.
 * Wherever it has a value, that is what is sent, but that the idempotency key is not made yet and so stands as its name.
 */
export function expressionOfArguments(handler: ToolHandler, caller: Capability, optional: readonly string[]): string {
  const template = (name: string): [string, string] => [name, `\${${factExpression(name)}}`];
  const item = caller.for === undefined ? [] : [["item", "${item}"]];
  const fields = handler.arguments ?? Object.fromEntries([...caller.inputs.map(template), ...item]);
  return expressionOf(fields, optional);
}

function expressionOf(data: unknown, optional: readonly string[]): string {
  if (typeof data === "string") return expressionOfTemplate(data);
  if (Array.isArray(data)) return `[${data.map((each) => expressionOf(each, optional)).join(", ")}]`;
  if (!isRecord(data)) return JSON.stringify(data);

  const always: string[] = [];
  let merged = "";
  for (const [key, value] of Object.entries(data)) {
    const field = `${JSON.stringify(key)}: ${expressionOf(value, optional)}`;
    const isThere = typeof value === "string" ? presenceOf(value, optional) : undefined;
    if (isThere === undefined) always.push(field);
    else merged += `.merge(${isThere} ? {${field}} : {})`;
  }
  return `{${always.join(", ")}}${merged}`;
}

function expressionOfTemplate(source: string): string {
  const { parts } = compileTemplate(source);
  const written = parts.map((part) => {
    if ("text" in part) return JSON.stringify(part.text);
    if (part.expression.source === "idempotencyKey") return '"idempotencyKey"';
    return (parts.length === 1 ? "" : "string") + parenthesised(part.expression.source);
  });
  return written.join(" + ") || '""';
}

/** For a template that only names an optional fact, or a field of one: the test that it is there. */
function presenceOf(source: string, optional: readonly string[]): string | undefined {
  const { parts, facts } = compileTemplate(source);
  const [part] = parts;
  const [, root, path] =
    (parts.length === 1 && part && "expression" in part && PATH.exec(part.expression.source)) || [];
  const [fact = ""] = facts;
  if (root === undefined || !optional.includes(fact)) return undefined;
  const keys = path?.split(".").slice(1) ?? [];
  const deeper = keys.map((_, index) => `has(${[root, ...keys.slice(0, index + 1)].join(".")})`);
  return [`${JSON.stringify(fact)} in facts`, ...deeper].join(" && ");
}
