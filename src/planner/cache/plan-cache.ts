import type { PlanningResult } from "../../model/planning.js";
import { type Observation, stillHold, type Values } from "./world.js";

interface Entry {
  observations: readonly Observation[];
  result: PlanningResult;
  weight: number;
}

/** Requests of one shape may differ in their decisions: one side of a branch, an amount that policy minds. */
const MAX_VARIANTS = 8;
/** About one unit for each step, question and 256 characters of key that is kept. */
const MAX_WEIGHT = 50_000;
const ENTRY_WEIGHT = 20;

/**
 * Least recently used first out. A cache belongs to one catalog and one policy engine, which never
 * change, so the versions of capabilities, policies and knowledge are part of every key.
 */
export class PlanCache {
  readonly #entries = new Map<string, Entry[]>();
  #weight = 0;

  find(key: string, values: Values): PlanningResult | undefined {
    const variants = this.#entries.get(key);
    const entry = variants?.find(({ observations }) => stillHold(observations, values));
    if (variants === undefined || entry === undefined) return undefined;
    this.#entries.delete(key);
    this.#entries.set(key, variants);
    return entry.result;
  }

  keep(key: string, observations: readonly Observation[], result: PlanningResult): void {
    const steps = [result.selectedPlan, ...result.alternatives].reduce(
      (sum, plan) => sum + (plan?.steps.length ?? 0),
      0,
    );
    const weight = ENTRY_WEIGHT + steps + observations.length + Math.ceil(key.length / 256);
    if (weight > MAX_WEIGHT) return;
    freeze(result);
    const variants = [{ observations, result, weight }, ...(this.#entries.get(key) ?? [])];
    this.#weight += weight - weightOf(variants.splice(MAX_VARIANTS));
    this.#entries.delete(key);
    this.#entries.set(key, variants);
    for (const [oldKey, oldVariants] of this.#entries) {
      if (this.#weight <= MAX_WEIGHT) break;
      this.#entries.delete(oldKey);
      this.#weight -= weightOf(oldVariants);
    }
  }
}

function weightOf(entries: readonly Entry[]): number {
  return entries.reduce((sum, entry) => sum + entry.weight, 0);
}

/** Callers share a cached result, so none may change it for the next. */
function freeze(data: object): void {
  Object.freeze(data);
  for (const part of Array.isArray(data) ? data : Object.values(data)) {
    if (typeof part === "object" && part !== null) freeze(part);
  }
}
