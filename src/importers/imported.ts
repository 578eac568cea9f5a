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
  readonly #found = new Map<string, Diagnostic>();

  add(code: string, message: string, hint?: string): void {
    this.#found.set(message, { code, message, severity: "warning", ...(hint === undefined ? {} : { hint }) });
  }

  list(): Diagnostic[] {
    return [...this.#found.values()];
  }
}

/** Drops the keys whose value is undefined or empty, which would only lengthen a catalog. */
export function compact<Fields extends object>(fields: Fields): Fields {
  const isEmpty = (value: unknown): boolean =>
    value === undefined || (typeof value === "object" && value !== null && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value))) as Fields;
}
