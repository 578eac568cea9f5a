import type { Tick } from "../task/meter.js";
import type { Task } from "../task/task.js";
import type { Precedence } from "./precedence.js";
import type { TimedStep } from "./timed-step.js";

/** A fact's supplier, or -1 if it is given. */
export type Suppliers = ReadonlyMap<number, number>;

export interface CausalLinks {
  precedence: Precedence;
  /** For each step, the suppliers of its needs. */
  suppliers: readonly Suppliers[];
  goalSuppliers: Suppliers;
}

/**
 * Links each need of a valid sequence to one supplier, and protects the link: a step that removes the fact ends
 * before the supplier starts, or starts after the consumer ends. Nothing else is ordered.
 */
export function linkSteps(task: Task, steps: readonly TimedStep[], tick: Tick): CausalLinks {
  const precedence = steps.map(() => new Set<number>());
  const holders = new Map(task.given.map((fact) => [fact, -1]));
  const readers = Array.from({ length: task.factCount }, (): number[] => []);
  const removers = Array.from({ length: task.factCount }, (): number[] => []);
  const order = (earlier: readonly number[], later: number): void => {
    for (const step of earlier) if (step >= 0 && step !== later) precedence[later]?.add(step);
  };
  const link = (facts: readonly number[]): Suppliers => {
    const links = new Map(facts.map((fact) => [fact, holders.get(fact) as number]));
    for (const [fact, supplier] of links) order(removers[fact] as number[], supplier);
    return links;
  };

  const suppliers = steps.map(({ action, provides, end }, step) => {
    tick();
    const links = link(action.needs);
    order([...links.values()], step);
    for (const fact of action.removes) {
      order(readers[fact] as number[], step);
      holders.delete(fact);
      // A step that needs what it removes follows every earlier reader and remover, so it stands for them all.
      if (links.has(fact)) [readers[fact], removers[fact]] = [[], []];
      removers[fact]?.push(step);
    }
    for (const fact of action.needs) readers[fact]?.push(step);
    for (const fact of provides) {
      const holder = holders.get(fact);
      if (holder === undefined || end < (steps[holder]?.end ?? 0)) holders.set(fact, step);
    }
    return links;
  });
  return { precedence, suppliers, goalSuppliers: link(task.goal) };
}
