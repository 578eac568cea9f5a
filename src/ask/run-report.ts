import { pathText } from "../engines/remainder/kept-writes.js";
import { standingSteps } from "../engines/remainder/standing.js";
import { isRecord } from "../model/facts.js";
import type { Given, ProposedStep } from "../planner/validate/proposal.js";
import type { Session } from "../runtime/session.js";
import { schemaOfFact } from "./prompts.js";
import { shapeOf } from "./shape.js";
import { isStatedIn } from "./stated.js";

/**
 * All that a model is told of a run under way. Results appear as shapes, a failure as its class,
 * and a literal that is not in the user's words as a placeholder.
 */
export class RunReport {
  readonly left: readonly ProposedStep[];
  readonly sections: { done: object[]; left: object[]; outputs: object[] };
  readonly #session: Session;
  readonly #words: string;
  readonly #placeholders = new Map<string, unknown>();

  constructor(session: Session, words: string) {
    this.#session = session;
    this.#words = words;
    const steps = standingSteps(session);
    this.left = steps.filter(({ past }) => past === undefined);
    this.sections = {
      outputs: session.state.root.outputs.map(({ name, step }) => ({ fact: name, from: step?.id })),
      done: steps
        .filter(({ past }) => past === "done")
        .map((step) => ({ ...this.#describe(step), resultShapes: this.#shapesOf(step) })),
      left: this.left.map((step) => ({
        ...this.#describe(step),
        failed: session.state.steps.get(step.id)?.error?.class,
      })),
    };
  }

  /** A model's answer with the real literals back in place of their placeholders. */
  restore(answer: Record<string, unknown>): Record<string, unknown> {
    if (!Array.isArray(answer.steps)) return answer;
    const real = (value: unknown): unknown =>
      typeof value === "string" && this.#placeholders.has(value) ? this.#placeholders.get(value) : value;
    const steps = answer.steps.map((step: unknown) => {
      if (!isRecord(step) || !isRecord(step.input)) return step;
      return {
        ...step,
        input: Object.fromEntries(Object.entries(step.input).map(([name, value]) => [name, real(value)])),
      };
    });
    return { ...answer, steps };
  }

  #describe({ id, capabilityId, input, dependsOn }: ProposedStep): object {
    const inputs = [...input].map(([name, given]) => [name, this.#shown(given)]);
    return { id, capabilityId, input: Object.fromEntries(inputs), dependsOn };
  }

  #shown(given: Given): unknown {
    if ("step" in given) return { $step: given.step, path: pathText(given.path) };
    const value = "literal" in given ? given.literal : undefined;
    if (isStatedIn(this.#words, value)) return value;
    const known = [...this.#placeholders].find(([, other]) => other === value);
    const placeholder = known?.[0] ?? `$value${this.#placeholders.size + 1}`;
    this.#placeholders.set(placeholder, value);
    return placeholder;
  }

  #shapesOf({ id, capabilityId }: ProposedStep): object {
    const { state, vault, world } = this.#session;
    const capability = world.catalog.capabilities.get(capabilityId);
    const shapes = (state.steps.get(id)?.outputs ?? []).map(({ name, ref }) => {
      const schema = capability && schemaOfFact(world.catalog, capability, name);
      return [name, ref === undefined ? "holds" : shapeOf(vault.get(ref), schema)];
    });
    return Object.fromEntries(shapes);
  }
}
