import type { Budget } from "../problem.js";
import type { Action, Fact, Task } from "../reduce/task.js";
import type { UnscheduledStep } from "../schedule/solution.js";

/** One need of one step, and the steps of the plan that could supply it. */
export interface Socket {
  readonly consumer: Action;
  readonly fact: Fact;
  readonly providers: readonly Action[];
  supplier: Action | undefined;
}

/** A set of actions as steps, numbered in the given order, with the supplier of each need still to be chosen. */
export class Wiring {
  readonly steps: readonly Action[];
  readonly sockets = new Map<Action, Socket[]>();
  private readonly places = new Map<Action, number>();

  /** It follows `earliestTimes` over `order`, and starts from the suppliers that it found. */
  constructor(
    private readonly task: Task,
    order: readonly Action[],
  ) {
    this.steps = order.filter((action) => action !== task.goal);
    for (const step of this.steps) this.places.set(step, this.places.size);
    for (const consumer of order) {
      const sockets = consumer.needs.map((fact) => {
        const providers = fact.providers.filter((other) => other !== consumer && other.pass === task.pass);
        return { consumer, fact, providers, supplier: fact.supplier };
      });
      this.sockets.set(consumer, sockets);
    }
  }

  placeOf(action: Action | undefined): number {
    return (action && this.places.get(action)) ?? -1;
  }

  /** For each step, those that must end first by the suppliers chosen so far and by `after`. */
  dependencies(): number[][] {
    return this.steps.map((step) => {
      const dependsOn: number[] = [];
      for (const { supplier } of this.sockets.get(step) ?? []) if (supplier) dependsOn.push(this.placeOf(supplier));
      for (const first of step.after) if (this.places.has(first)) dependsOn.push(this.placeOf(first));
      return dependsOn;
    });
  }

  /** Once every supplier is chosen: adds the order that yields to a dependency the other way. */
  addLeads(dependencies: number[][], budget: Budget): void {
    const leaders = this.steps.filter((step) => step.leads.length > 0).sort((a, b) => a.index - b.index);
    for (const leader of leaders) {
      const ancestors = new Set([this.placeOf(leader)]);
      for (const place of ancestors) for (const first of dependencies[place] ?? []) ancestors.add(first);
      if (!budget.spend(4 * ancestors.size)) return;
      for (const place of leader.leads.map((second) => this.placeOf(second))) {
        if (!ancestors.has(place)) dependencies[place]?.push(this.placeOf(leader));
      }
    }
  }

  unscheduled(dependencies: readonly number[][]): UnscheduledStep[] {
    return this.steps.map((step, place) => ({
      operator: step.source,
      suppliers: this.suppliersOf(step),
      dependsOn: dependencies[place] ?? [],
      verifies: step.verifies && this.placeOf(step.verifies),
    }));
  }

  /** For each of the operator's own needs. One that the reductions dropped shares the supplier of a stronger one. */
  suppliersOf(action: Action): number[] {
    const suppliers = new Map<number, number>();
    for (const { fact, supplier } of this.sockets.get(action) ?? []) suppliers.set(fact.index, this.placeOf(supplier));
    return action.operator.needs.map((need) => {
      let fact = need;
      for (let next = action.implied?.get(fact); next; next = action.implied?.get(fact)) fact = next.index;
      return suppliers.get(fact) ?? -1;
    });
  }

  goalSuppliers(): number[] {
    return this.suppliersOf(this.task.goal);
  }
}
