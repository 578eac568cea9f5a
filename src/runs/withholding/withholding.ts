import type { Sensitivity } from "../../catalog/sensitivity.js";
import type { ValueRef } from "../../model/events.js";
import { factBehind } from "../../planner/validate/literals.js";
import { eachBySlice, type Sliced } from "../../runtime/items/slices.js";
import type { RunState } from "../../runtime/state/run-state.js";
import type { Source, Step } from "../../runtime/state/step.js";
import type { Vault } from "../../runtime/vault.js";
import { holdsWhole, repeatsAny } from "./holds-secret.js";

/** Says what a view must not show. */
export interface Secrets {
  hidesFact(name: string): boolean;
  /** Whether that step's texts could quote a sensitive value. With no step named, whether any text could. */
  hidesTexts(stepId?: string): boolean;
}

export const NO_SECRETS: Secrets = { hidesFact: () => false, hidesTexts: () => false };

/** Follows the sensitive values through one run, to find the facts that hold one and the steps that could quote one. */
export class Withholding implements Secrets {
  readonly #declared: readonly Sensitivity[];
  readonly #vault: Vault | undefined;
  /** Facts that no catalog declares, but that hold a sensitive value in this run. */
  readonly #carriers = new Set<string>();
  readonly #steps = new Set<string>();
  /** The sensitive values behind each step, however far back. A service may answer a token with what it stands for. */
  readonly #behind = new Map<Step, ReadonlySet<ValueRef>>();
  #hasInput = false;

  static *of(declared: readonly Sensitivity[], state: RunState, vault: Vault | undefined): Sliced<Secrets> {
    if (declared.every(({ facts, capabilities, evidence }) => facts.size + capabilities.size + evidence.size === 0))
      return NO_SECRETS;
    const withholding = new Withholding(declared, vault);
    yield* withholding.#followRun(state);
    return withholding;
  }

  private constructor(declared: readonly Sensitivity[], vault: Vault | undefined) {
    this.#declared = declared;
    this.#vault = vault;
  }

  *#followRun({ root, items = [], created }: RunState): Sliced {
    const isOwnPlan = created.goalId === undefined;
    const itemInputs = new Set<string>();
    yield* eachBySlice([root, ...items], (track) => {
      for (const step of track.steps.toReversed()) this.#traceBack(step);
      if (track !== root) for (const name of track.inputs.keys()) itemInputs.add(name);
    });
    for (const step of root.steps) this.#follow(step, isOwnPlan);

    // Items are cut from the outputs of the run's own plan, so a sensitive value on either side is on the other.
    const isListSensitive = root.outputs.some((source) => this.#isSensitive(source));
    const isItemSensitive = [...itemInputs].some((name) => this.hidesFact(name));
    if (isListSensitive) for (const name of itemInputs) this.#carriers.add(name);
    if (isItemSensitive) {
      for (const { name } of root.outputs) this.#carriers.add(name);
      for (const step of root.steps) this.#follow(step, isOwnPlan);
    }
    yield* eachBySlice(items, ({ steps }) => {
      for (const step of steps) this.#follow(step, isOwnPlan);
      // No other item takes anything from these.
      for (const step of steps) this.#behind.delete(step);
    });
    this.#hasInput = [...root.inputs.keys(), ...itemInputs].some((name) => this.hidesFact(name));
  }

  hidesFact(name: string): boolean {
    const fact = factBehind(name) ?? name;
    return this.#carriers.has(fact) || this.#declared.some(({ facts }) => facts.has(fact));
  }

  hidesTexts(stepId?: string): boolean {
    return stepId === undefined ? this.#hasInput || this.#steps.size > 0 : this.#steps.has(stepId);
  }

  /** A record from which a sensitive fact was picked holds it too. */
  #traceBack({ outputs, sources }: Step): void {
    for (const output of outputs.filter(({ name }) => this.hidesFact(name))) {
      for (const { step, fact } of sources) {
        if (holdsWhole(this.#valueOf(step?.output(fact)?.ref), this.#valueOf(output.ref))) this.#carriers.add(fact);
      }
    }
  }

  /** A plan from elsewhere may pass a sensitive value on under any name, so all that follows one is suspect. */
  #follow(step: Step, isOwnPlan: boolean): void {
    const capabilityId = step.planned?.reuses?.source ?? step.capabilityId;
    const sources = step.sources.filter((source) => this.#isSensitive(source));
    const refs = this.#secretsBehind(step, sources);
    const secrets = [...refs].map((ref) => this.#valueOf(ref));
    const repeats = (ref: ValueRef | undefined): boolean => refs.size > 0 && repeatsAny(this.#valueOf(ref), secrets);
    // What it was sent or answered counts by itself: a fact that has been read again may hold the value no longer.
    const ownTexts = [
      ...step.used.map(([, ref]) => ref),
      step.error?.message,
      step.error?.details,
      step.dryRun?.result,
    ];
    const related = [step.verifies, step.compensates, ...(isOwnPlan ? step.dependsOn : [])];
    const isNextToOne =
      sources.length > 0 ||
      this.#declared.some(({ capabilities }) => capabilities.has(capabilityId)) ||
      step.outputs.some(({ name }) => this.hidesFact(name)) ||
      related.some((other) => other !== undefined && this.#steps.has(other.id));
    if (isNextToOne || ownTexts.some(repeats)) this.#steps.add(step.id);

    // What a stored result was made from is not in this run, so it cannot be checked.
    const reused = step.planned?.reuses?.fact;
    const isUnchecked =
      reused !== undefined && (isNextToOne || this.#declared.some(({ evidence }) => evidence.has(reused)));
    for (const { name, ref } of step.outputs) {
      if (this.hidesFact(name) || !(isUnchecked || repeats(ref))) continue;
      this.#carriers.add(name);
      this.#steps.add(step.id);
    }
  }

  #secretsBehind(step: Step, sensitive: readonly Source[]): ReadonlySet<ValueRef> {
    const earlier = [step.verifies, step.compensates, ...step.sources.map((source) => source.step)];
    const refs = new Set(earlier.flatMap((other) => [...((other && this.#behind.get(other)) ?? [])]));
    for (const [name, ref] of [...step.used, ...step.outputs.map(({ name, ref }) => [name, ref] as const)]) {
      const isSecret = this.hidesFact(name) || sensitive.some((source) => source.name === name);
      if (isSecret && ref !== undefined) refs.add(ref);
    }
    if (refs.size > 0) this.#behind.set(step, refs);
    return refs;
  }

  #isSensitive({ name, fact }: Source): boolean {
    return this.hidesFact(name) || this.hidesFact(fact);
  }

  #valueOf(ref: ValueRef | undefined): unknown {
    return ref === undefined ? undefined : this.#vault?.get(ref);
  }
}
