import { Decimal } from "./decimal.js";
import type { RiskLevel } from "./risk.js";

/**
 * Fact values by name. Always made by `newFacts`: with no prototype, `__proto__` and `constructor`
 * are ordinary names. A fact that simply holds has no entry.
 */
export type Facts = Record<string, unknown>;

export function newFacts(source?: Readonly<Facts>): Facts {
  const facts: Facts = Object.create(null);
  return source === undefined ? facts : Object.assign(facts, source);
}

/** Sets a property on an ordinary object without ever touching its prototype. */
export function setOwn<Value>(target: Record<string, Value>, key: string, value: Value): void {
  if (key === "__proto__") {
    Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    target[key] = value;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Decimal);
}

/** A record that is no instance of a class. */
export function isPlainRecord(value: unknown): value is Record<string, unknown> {
  if (!isRecord(value)) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

export type JsonSchema = boolean | Readonly<Record<string, unknown>>;

export interface FactDeclaration {
  id: string;
  schema?: JsonSchema;
  sensitive: boolean;
  /** A plan from elsewhere may give this fact as a literal even where a guard depends on it. */
  literal: boolean;
  /** Its value is text from outside, whatever provides it. Policy sees `context.untrusted` downstream. */
  untrusted: boolean;
  /** Two writes of one plan may both provide it. */
  repeatable?: true;
  maxAgeMs?: number;
  reuse?: { risk?: RiskLevel; confidence?: number };
}
