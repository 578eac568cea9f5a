import { ExpressionError } from "./cel/failure.js";
import type { Scope } from "./cel/frame.js";
import { compileProgram, type Evaluation, type Expression } from "./cel/program.js";
import { skipToken } from "./cel/syntax.js";
import { textOf } from "./cel/text.js";
import { Memo } from "./memo.js";

export { textOf };

export type TemplatePart = { text: string } | { expression: Expression };

/** A lone `${x}` evaluates to its value, and any other template to text. */
export interface Template extends Expression {
  parts: readonly TemplatePart[];
  envNames: readonly string[];
}

type Rendering = { known: true; value: string } | Extract<Evaluation, { known: false }>;
type Embedded = ReturnType<typeof compileProgram>;

const templates = new Memo<Template>(200_000);
const embedded = new Memo<Embedded>(200_000);

/** Throws `ExpressionError`. */
export function compileTemplate(source: string): Template {
  return templates.get(source) ?? templates.remember(source, buildTemplate(source));
}

export function renderText(source: string, scope: Scope): Rendering {
  return render(compileTemplate(source).parts, scope, undefined);
}

/** Every string at any depth, in order. Keys are not templates. */
export function templatesIn(data: unknown): string[] {
  const found: string[] = [];
  const seen = new Set<object>();
  const stack = [data];
  while (stack.length > 0) {
    const value = stack.pop();
    if (typeof value === "string") found.push(value);
    if (typeof value !== "object" || value === null || seen.has(value)) continue;
    seen.add(value);
    for (const child of Object.values(value).reverse()) stack.push(child);
  }
  return found;
}

function buildTemplate(source: string): Template {
  const parts = parseParts(source);
  const expressions = parts.flatMap((part) => ("expression" in part ? [part.expression] : []));
  const lone = parts.length === 1 ? expressions[0] : undefined;
  return {
    source,
    parts,
    facts: [...new Set(expressions.flatMap((expression) => expression.facts))],
    totals: [...new Set(expressions.flatMap((expression) => expression.totals))],
    envNames: [...new Set(expressions.flatMap((expression) => expression.envNames))],
    variables: new Set(expressions.flatMap((expression) => [...expression.variables])),
    evaluate: lone?.evaluate ?? ((scope, pending) => render(parts, scope, pending)),
  };
}

function parseParts(source: string): ({ text: string } | { expression: Embedded })[] {
  const parts: ({ text: string } | { expression: Embedded })[] = [];
  let text = "";
  let position = 0;
  for (let open = source.indexOf("${"); open >= 0; open = source.indexOf("${", position)) {
    text += source.slice(position, open);
    // A backslash escapes, and not a second dollar: "$${facts.price}" is a price in dollars.
    if (source[open - 1] === "\\") {
      text = `${text.slice(0, -1)}\${`;
      position = open + 2;
      continue;
    }
    const close = closingBrace(source, open + 2);
    const inner = source.slice(open + 2, close).trim();
    if (text !== "") parts.push({ text });
    parts.push({ expression: embedded.get(inner) ?? embedded.remember(inner, compileProgram(inner, true)) });
    text = "";
    position = close + 1;
  }
  text += source.slice(position);
  if (text !== "") parts.push({ text });
  return parts;
}

function closingBrace(source: string, start: number): number {
  let depth = 0;
  for (let position = start; position < source.length; position = skipToken(source, position)) {
    if (source[position] === "{") depth += 1;
    if (source[position] === "}") depth -= 1;
    if (depth < 0) return position;
  }
  throw new ExpressionError(`the \${ at character ${start - 1} is never closed (write \\\${ for the text itself)`);
}

function render(parts: readonly TemplatePart[], scope: Scope, pending: ReadonlySet<string> | undefined): Rendering {
  let value = "";
  for (const part of parts) {
    if ("text" in part) {
      value += part.text;
      continue;
    }
    const evaluation = part.expression.evaluate(scope, pending);
    if (!evaluation.known) return evaluation;
    try {
      value += textOf(evaluation.value);
    } catch {
      return { known: false, reason: `${part.expression.source} cannot be written as text` };
    }
  }
  return { known: true, value };
}
