import { isDeepStrictEqual } from "node:util";
import { isRecord, setOwn } from "../model/facts.js";
import type { Evaluation, Expression, Scope } from "../policy/expression.js";
import { compileTemplate, type Template, textOf } from "../policy/template.js";
import type { Attempt } from "./attempt.js";
import { unsent } from "./call-error.js";

/** A stretch of a rendered template, and who chose it: the catalog, the operator's `env`, or the run's data. */
export type Piece =
  | { from: "catalog"; text: string }
  | {
      from: "env" | "data";
      text: string;
      value: unknown /** Its form in a URL, if it has a style. */;
      encoded?: string;
    };

/** Which absent values may be left out: none, those of optional facts, or a missing field of any fact too. */
export type Omission = "none" | "optional" | "absent";

/** Renders one attempt's templates. `where` names the field for messages, which never quote a value. */
export class Renderer {
  readonly #attempt: Attempt;
  readonly #scope: Scope;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
    this.#scope = { ...attempt.scope(), env: attempt.env, idempotencyKey: attempt.call.idempotencyKey };
  }

  /** For callers that escape values. Each value must be present and not null. */
  pieces(source: string, where: string): Piece[] {
    const template = this.#compile(source, where);
    return template.parts.map((part): Piece => {
      if ("text" in part) return { from: "catalog", text: part.text };
      const evaluation = part.expression.evaluate(this.#scope);
      if (!evaluation.known) throw this.#failure(template, evaluation, where);
      const { value } = evaluation;
      if (value === null || value === undefined) {
        throw unsent(`Cannot render ${where}: \`${part.expression.source}\` is null`);
      }
      return { from: readsOnlyEnv(part.expression) ? "env" : "data", text: textOf(value), value };
    });
  }

  text(source: string, where: string): string {
    return this.pieces(source, where)
      .map((piece) => piece.text)
      .join("");
  }

  /** Renders every string at any depth, keeping types. What is left out is `undefined` at the top. */
  data(data: unknown, where: string, omit: Omission = "optional"): unknown {
    if (typeof data === "string") return this.#value(data, where, omit);
    if (Array.isArray(data)) {
      return data.map((entry) => this.data(entry, where, omit)).filter((entry) => entry !== undefined);
    }
    if (!isRecord(data) || data instanceof Date) return data;
    const rendered: Record<string, unknown> = {};
    for (const [key, entry] of Object.entries(data)) {
      const value = this.data(entry, `${where}.${key}`, omit);
      if (value !== undefined) setOwn(rendered, key, value);
    }
    return rendered;
  }

  #value(source: string, where: string, omit: Omission): unknown {
    const template = this.#compile(source, where);
    const evaluation = template.evaluate(this.#scope);
    if (evaluation.known) return evaluation.value;
    const mayOmit = omit === "absent" || (omit === "optional" && template.facts.some((name) => this.#isOptional(name)));
    if (evaluation.absent && mayOmit && this.#missingEnv(template) === undefined) return undefined;
    throw this.#failure(template, evaluation, where);
  }

  #compile(source: string, where: string): Template {
    const template = compileTemplate(source);
    this.#attempt.noteEnvNames(template.envNames);
    requireSharedFacts(this.#attempt, template, where);
    return template;
  }

  /** A required fact is always at hand, so one that is not was optional, under whatever name. */
  #isOptional(name: string): boolean {
    return this.#scope.facts[name] === undefined || this.#attempt.capability.optional.includes(name);
  }

  #missingEnv(template: Template): string | undefined {
    return template.envNames.find((name) => this.#attempt.env[name] === undefined);
  }

  #failure(template: Template, evaluation: Extract<Evaluation, { known: false }>, where: string): Error {
    const name = this.#missingEnv(template);
    if (name === undefined) return unsent(`Cannot render ${where}: ${evaluation.reason}`);
    return unsent(`Cannot render ${where}: the environment variable ${name} is not set`, "SYSTEM_ERROR");
  }
}

function readsOnlyEnv({ variables, facts }: Expression): boolean {
  return facts.length === 0 && variables.size === 1 && variables.has("env");
}

/** One call cannot speak for a batch with the first item's value where the others have their own. */
export function requireSharedFacts({ call }: Attempt, expression: Expression, where: string): void {
  if (call.items.length < 2) return;
  for (const name of expression.facts) {
    const first = call.items[0]?.facts[name];
    if (call.items.some((item) => !isDeepStrictEqual(item.facts[name], first))) {
      throw unsent(`Cannot render ${where}: the fact ${name} differs between the batch's items; read \`inputs\``);
    }
  }
}
