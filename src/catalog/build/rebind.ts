import { ExpressionError } from "../../policy/expression.js";
import { compileTemplate } from "../../policy/template.js";
import { compileSnippet, factsOf } from "../snippet.js";
import type { Bindings } from "./draft.js";

const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const RAW_OR_LONG_STRING = String.raw`[rR](?:"""[^]*?"""|'''[^]*?'''|"[^"]*"|'[^']*')|"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''`;
const FACT = String.raw`(?<![\w.])facts\s*(?:\.\s*([A-Za-z_]\w*)|\[\s*(?:${STRING})\s*\])`;
/** Strings and comments are matched too, so that what is inside them is passed over. */
const TOKEN = new RegExp(`${FACT}|${RAW_OR_LONG_STRING}|${STRING}|//.*`, "g");
const LONE_FACT = new RegExp(`^${FACT}$`);

/** The expression that reads one fact. */
export function factExpression(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) && factsOf(`facts.${name}`).length === 1
    ? `facts.${name}`
    : `facts[${JSON.stringify(name)}]`;
}

/** The fact that an expression reads whole, if that is all it does. */
export function loneFact(source: string): string | undefined {
  return LONE_FACT.test(source.trim()) ? factsOf(source)[0] : undefined;
}

export function parenthesised(source: string): string {
  return source.includes("//") ? `(${source}\n)` : `(${source})`;
}

/**
 * Rewrites an expression so that it reads, in place of each bound fact, that fact's expression.
 * Undefined if the result would not compile, or would read other facts than it should.
 */
export function rebind(source: string, bindings: Bindings): string | undefined {
  const rebound = source.replace(TOKEN, (token: string, field: string | undefined) => {
    const name = token.startsWith("facts") ? (field ?? factsOf(token)[0]) : undefined;
    const binding = name === undefined ? undefined : bindings[name];
    if (binding === undefined) return token;
    return loneFact(binding) === undefined ? parenthesised(binding) : binding;
  });
  if (rebound === source && factsOf(source).every((name) => bindings[name] === undefined)) return source;
  const compiled = compileSnippet({ form: "expression", source: rebound });
  if (compiled instanceof ExpressionError) return undefined;
  const expected = new Set(throughBindings(factsOf(source), bindings));
  const faithful = compiled.facts.length === expected.size && compiled.facts.every((name) => expected.has(name));
  return faithful ? rebound : undefined;
}

export function rebindTemplate(source: string, bindings: Bindings): string | undefined {
  if (factsOf(source, "template").every((name) => bindings[name] === undefined)) return source;
  const parts = compileTemplate(source).parts.map((part) => {
    if ("text" in part) return part.text.replaceAll("${", () => "\\${");
    const rebound = rebind(part.expression.source, bindings);
    return rebound && `\${${rebound}}`;
  });
  return parts.includes(undefined) ? undefined : parts.join("");
}

/** The outer facts behind these inner names. */
export function throughBindings(names: readonly string[], bindings: Bindings | undefined): readonly string[] {
  if (bindings === undefined) return names;
  return names.flatMap((name) => {
    const binding = bindings[name];
    return binding === undefined ? [name] : factsOf(binding);
  });
}
