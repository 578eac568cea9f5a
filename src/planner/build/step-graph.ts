import { operatorAt } from "../search/figures.js";
import type { Problem, Solution, SolutionStep } from "../search/problem.js";

/** A solution's steps, open to more dependencies. It never takes one that would close a cycle. */
export class StepGraph {
  readonly steps: (SolutionStep & { dependsOn: number[] })[];
  readonly goalSuppliers: readonly number[];
  changed = false;
  readonly #verifiers = new Map<number, number>();

  /** Which of two steps on one resource goes first is left open, for the next schedule to settle. */
  constructor(problem: Problem, solution: Solution) {
    this.steps = solution.steps.map((step) => ({
      ...step,
      dependsOn: step.dependsOn.filter((earlier) => !onlySharesResource(problem, solution, earlier, step)),
    }));
    this.goalSuppliers = solution.goalSuppliers;
    this.steps.forEach(({ verifies }, step) => {
      if (verifies !== undefined) this.#verifiers.set(verifies, step);
    });
  }

  /** These steps and all that are in the plan for their sake. `instead` may name other steps to go on through. */
  suppliersBehind(steps: readonly number[], instead?: (step: number) => readonly number[] | undefined): Set<number> {
    const found = new Set(steps.filter((step) => step >= 0));
    for (const step of found) {
      const next = instead?.(step) ?? [...(this.steps[step]?.suppliers ?? []), this.#verifiers.get(step) ?? -1];
      for (const other of next) if (other >= 0) found.add(other);
    }
    return found;
  }

  /** Returns whether `step` now depends on `earlier`. */
  order(earlier: number, step: number): boolean {
    const dependsOn = this.steps[step]?.dependsOn;
    if (dependsOn === undefined) return false;
    if (dependsOn.includes(earlier)) return true;
    if (this.#ancestry(earlier).has(step)) return false;
    dependsOn.push(earlier);
    this.changed = true;
    return true;
  }

  /** Renumbered so that each step follows all that it depends on. */
  sorted(): { steps: SolutionStep[]; goalSuppliers: number[] } {
    const followers = this.steps.map((): number[] => []);
    const missing = this.steps.map(({ dependsOn }) => dependsOn.length);
    this.steps.forEach(({ dependsOn }, step) => {
      for (const earlier of dependsOn) followers[earlier]?.push(step);
    });
    const order = [...missing.keys()].filter((step) => missing[step] === 0);
    for (const step of order) {
      for (const follower of followers[step] ?? []) {
        missing[follower] = (missing[follower] ?? 0) - 1;
        if (missing[follower] === 0) order.push(follower);
      }
    }
    const positions = new Map(order.map((step, position) => [step, position]));
    const moved = (step: number): number => positions.get(step) ?? -1;
    const steps = order
      .flatMap((step) => this.steps[step] ?? [])
      .map((step) => ({
        ...step,
        suppliers: step.suppliers.map(moved),
        dependsOn: step.dependsOn.map(moved),
        waitsFor: [],
        verifies: step.verifies === undefined ? undefined : moved(step.verifies),
      }));
    return { steps, goalSuppliers: this.goalSuppliers.map(moved) };
  }

  #ancestry(start: number): Set<number> {
    const found = new Set([start]);
    for (const step of found) {
      for (const earlier of this.steps[step]?.dependsOn ?? []) found.add(earlier);
    }
    return found;
  }
}

function onlySharesResource(problem: Problem, { steps }: Solution, earlier: number, step: SolutionStep): boolean {
  const earlierOperator = steps[earlier]?.operator;
  if (earlierOperator === undefined || step.suppliers.includes(earlier) || step.verifies === earlier) return false;
  const [first, second] = [operatorAt(problem, earlierOperator), operatorAt(problem, step.operator)];
  if (!first.resources.some((resource) => second.resources.includes(resource))) return false;
  const isVerifier = steps[earlier]?.verifies !== undefined;
  const isMandatoryRead = !first.write && problem.mandatory.some((group) => group.includes(earlierOperator));
  const changesState = first.removes.length > 0 || second.removes.length > 0;
  return !(isVerifier || isMandatoryRead || changesState || second.after.includes(earlierOperator));
}
