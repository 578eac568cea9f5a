import type { CapabilityDefinition, CatalogDefinition } from "../catalog/definition.js";
import type { Diagnostic } from "../model/diagnostic.js";

export type FactDefinition = NonNullable<CatalogDefinition["facts"]>[number];
export type ServiceDefinition = NonNullable<CatalogDefinition["services"]>[number];

export interface ImportOptions {
  /** Names the source in environment variables, service ids and `domain`. Default: its own title. */
  name?: string;
  /** Put before every id and fact, with a dot, so that two imports can share a catalog. */
  prefix?: string;
}

export interface ImportResult {
  catalog: { services?: ServiceDefinition[]; capabilities: CapabilityDefinition[]; facts: FactDefinition[] };
  /** The same catalog, headed by the environment variables that it reads. */
  yaml: string;
  environment: { name: string; description: string }[];
  /** What was left out, loosened or only suggested. */
  warnings: Diagnostic[];
}

/** Collects warnings, each once. */
export class Warnings {
  readonly #found = new Map<string, { warning: Diagnostic; subjects: Set<string | undefined> }>();
  #subject: string | undefined;

  /** What `work` warns of concerns only this capability or fact. */
  about<Result>(subject: string, work: () => Result): Result {
    const outer = this.#subject;
    this.#subject = subject;
    try {
      return work();
    } finally {
      this.#subject = outer;
    }
  }

  add(code: string, message: string, hint?: string): void {
    const warning: Diagnostic = { code, message, severity: "warning", ...(hint === undefined ? {} : { hint }) };
    const subjects = this.#found.get(message)?.subjects ?? new Set();
    this.#found.set(message, { warning, subjects: subjects.add(this.#subject) });
  }

  /** With `kept`, only those that concern one of these, or the whole source. */
  list(kept?: ReadonlySet<string>): Diagnostic[] {
    const matters = (subject: string | undefined): boolean => subject === undefined || (kept?.has(subject) ?? true);
    return [...this.#found.values()]
      .filter(({ subjects }) => [...subjects].some(matters))
      .map(({ warning }) => warning);
  }
}

/** Drops the keys whose value is undefined or empty, which would only lengthen a catalog. */
export function compact<Fields extends object>(fields: Fields): Fields {
  const isEmpty = (value: unknown): boolean =>
    value === undefined || (typeof value === "object" && value !== null && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value))) as Fields;
}
