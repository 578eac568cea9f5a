import { isRecord } from "../../model/facts.js";
import type { PolicyQuestion } from "../decision.js";
import { allContextKeys, contextValue, NOT_YET_KNOWN } from "./context.js";
import { Footprint } from "./footprint.js";
import type { Rule } from "./rules.js";
import type { TotalRead } from "./total-reads.js";

const MAX_KEY_LENGTH = 1000;

let slices = 0;

/** The rules that can apply to one action, and what they can tell about a question. */
export class Slice {
  readonly rules: readonly Rule[];
  /** An alias's own id can only add forbids and confirmations to those of its original. */
  readonly onlyNarrows: boolean;
  readonly roles: ReadonlySet<string>;
  readonly #serial = `${slices++}:`;
  readonly #users: ReadonlySet<string>;
  readonly #resources: ReadonlySet<string>;
  readonly #readsTenant: boolean;
  readonly #readsPath: boolean;
  readonly #totals: readonly TotalRead[];
  readonly #contextKeys: readonly string[] | undefined;

  constructor(rules: readonly Rule[], onlyNarrows: boolean) {
    const footprint = Footprint.union(rules.map((rule) => rule.footprint));
    this.rules = rules;
    this.onlyNarrows = onlyNarrows;
    this.roles = footprint.named("Role");
    this.#users = footprint.named("User");
    this.#resources = footprint.named("Resource");
    this.#readsTenant = footprint.attributes.has("tenant");
    this.#readsPath = footprint.attributes.has("path");
    this.#totals = footprint.wholeContext ? [{}] : rules.flatMap((rule) => rule.totals);
    this.#contextKeys = footprint.wholeContext ? undefined : [...footprint.contextKeys];
  }

  get readsResource(): boolean {
    return this.#readsPath || this.#resources.size > 0;
  }

  contextKeys(question: PolicyQuestion): readonly string[] {
    return this.#contextKeys ?? allContextKeys(question);
  }

  /** Equal for two questions only if these rules cannot tell them apart. `undefined` if not worth keeping. */
  memoKey(question: PolicyQuestion, resource: string | undefined): string | undefined {
    const { user, tenant, roles } = question.principal;
    let key = this.#serial + (question.capability.effect === "irreversible" ? "!" : "");
    if (this.#users.has(user)) key += `u${delimited(user)}`;
    if (this.#readsTenant) key += `t${delimited(tenant)}`;
    for (const role of roles) {
      if (this.roles.has(role)) key += `r${delimited(role)}`;
    }
    if (resource === undefined) key += "?";
    else if (this.#readsPath || this.#resources.has(resource)) key += `p${delimited(resource)}`;

    for (const name of this.contextKeys(question)) {
      const given = contextValue(question, name);
      const value = encode(name === "totals" && isRecord(given) ? this.#standingOf(given) : given, 0);
      if (value === undefined) return undefined;
      key += this.#contextKeys === undefined ? `k${delimited(name)}${value}` : value;
    }
    return key.length > MAX_KEY_LENGTH ? undefined : key;
  }

  /** A total differs with every write, but a rule that only compares it sees no more than which side it is on. */
  #standingOf(totals: Record<string, unknown>): unknown[] {
    return this.#totals.map(({ id, figure }) => {
      const total = id === undefined ? undefined : totals[id];
      if (typeof total !== "number" || !Number.isSafeInteger(total)) return undefined;
      return figure === undefined ? total : Math.sign(total - figure);
    });
  }
}

function delimited(text: string): string {
  return `${text.length}:${text}`;
}

/** Scalars and short lists of them. Anything richer is seldom seen twice. */
function encode(value: unknown, depth: number): string | undefined {
  if (typeof value === "string") return `s${delimited(value)}`;
  if (typeof value === "number") return `n${value};`;
  if (typeof value === "boolean") return value ? "T" : "F";
  if (value === NOT_YET_KNOWN) return "U";
  if (value === undefined && depth === 0) return "-";
  if (!Array.isArray(value) || depth > 0 || value.length > 32) return undefined;
  const elements = Array.from(value, (element) => encode(element, 1));
  return elements.includes(undefined) ? undefined : `[${elements.join("")}]`;
}
