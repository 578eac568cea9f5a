import type { FactRefs, RecordedError, ValueRef } from "../../model/events.js";
import { setOwn } from "../../model/facts.js";
import type { RunError } from "../../model/run.js";
import { copyOf, type Vault } from "../vault.js";

export const ERASED = "[erased]";
export const MASKED = "[sensitive]";

/** Reads a run's values for people. With no vault, they have been erased. */
export class ValueReader {
  private readonly vault: Vault | undefined;

  constructor(vault: Vault | undefined) {
    this.vault = vault;
  }

  get erased(): boolean {
    return this.vault === undefined;
  }

  value(ref: ValueRef): unknown {
    return this.vault === undefined ? ERASED : copyOf(this.vault.get(ref));
  }

  text(ref: ValueRef): string {
    return String(this.value(ref));
  }

  /** A fact that simply holds reads as `true`. */
  facts(refs: FactRefs, sensitive: readonly string[] = []): Record<string, unknown> {
    const facts: Record<string, unknown> = {};
    for (const [name, ref] of refs) {
      if (ref === undefined) setOwn(facts, name, true);
      else setOwn(facts, name, sensitive.includes(name) ? MASKED : this.value(ref));
    }
    return facts;
  }

  error({ code, message, constraintId, stepId }: RecordedError): RunError {
    return withoutAbsent({ code, message: this.text(message), constraintId, stepId });
  }
}

const latest = { at: Number.NaN, text: "" };

/** Steps often share their millisecond, and writing a date out costs as much as the rest of a step's view. */
export function isoTime(at: number): string {
  if (at !== latest.at) {
    latest.text = new Date(at).toISOString();
    latest.at = at;
  }
  return latest.text;
}

/** So that a result from the library has the same keys as its JSON. */
export function withoutAbsent<Shape extends object>(shape: Shape): Shape {
  const present = {} as Shape;
  for (const key in shape) {
    if (shape[key] !== undefined) present[key] = shape[key];
  }
  return present;
}
