import type { Catalog } from "../../model/catalog.js";
import type { RunError } from "../../model/run.js";
import { MASKED } from "../../runtime/view/values.js";

const WITHHELD = "The message is withheld, because it may quote a sensitive value. A person can read it in the run.";

interface ShownStep {
  id: string;
  capabilityId: string;
  dependsOn?: readonly string[];
}

/** Keeps sensitive values from an agent: the facts themselves, and the texts of steps that could quote one. */
export class Withholding {
  readonly #names = new Set<string>();
  readonly #steps = new Set<string>();

  /** An agent's own plan may pass a sensitive value on under any name, so all that follows one is suspect. */
  constructor(catalog: Catalog, steps: readonly ShownStep[], { isOwnPlan = false } = {}) {
    for (const { id, sensitive } of catalog.facts.values()) if (sensitive) this.#names.add(id);
    if (this.#names.size === 0) return;
    // An alias gives a sensitive fact another name.
    for (const { provides, outputs } of catalog.capabilities.values()) {
      for (const [index, name] of provides.entries())
        if (this.#names.has(outputs[index] ?? name)) this.#names.add(name);
    }
    const holdsOne = (names: readonly string[]): boolean => names.some((name) => this.#names.has(name));
    const providers = new Set<string>();
    for (const { id, capabilityId } of steps) {
      const capability = catalog.capabilities.get(capabilityId);
      if (capability === undefined || holdsOne(capability.provides)) providers.add(id);
      else if (holdsOne([...capability.needs, ...capability.optional, ...capability.inputs])) this.#steps.add(id);
    }
    for (const id of providers) this.#steps.add(id);
    if (isOwnPlan) for (const id of downstreamOf(providers, steps)) this.#steps.add(id);
  }

  /** With no step named, whether any is. */
  isSensitive(stepId: string | undefined): boolean {
    return stepId === undefined ? this.#steps.size > 0 : this.#steps.has(stepId);
  }

  facts(facts: Readonly<Record<string, unknown>>): Record<string, unknown> {
    return Object.fromEntries(
      Object.entries(facts).map(([name, value]) => [name, this.#names.has(name) ? MASKED : value]),
    );
  }

  error<Error extends RunError>(error: Error, stepId = error.stepId): Error {
    return this.isSensitive(stepId) ? { ...error, message: WITHHELD } : error;
  }
}

function downstreamOf(ids: ReadonlySet<string>, steps: readonly ShownStep[]): Set<string> {
  const found = new Set(ids);
  for (const earlier of found) {
    for (const { id, dependsOn } of steps) if (dependsOn?.includes(earlier)) found.add(id);
  }
  return found;
}
