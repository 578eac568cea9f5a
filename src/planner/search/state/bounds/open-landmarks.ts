import { actionsByFact, type Task } from "../task/task.js";

/** Finds facts that every plan must still provide: the goals, and what all providers of such a fact need. */
export class OpenLandmarks {
  readonly providers: number[][];
  private readonly prerequisites = new Map<number, readonly number[]>();

  constructor(private readonly task: Task) {
    this.providers = actionsByFact(task, "provides");
  }

  /** The providers of the first such fact whose providers all pass `accept`. */
  findProviders(isHad: (fact: number) => boolean, accept: (action: number) => boolean): number[] | undefined {
    const landmarks = new Set(this.task.goal);
    for (const fact of landmarks) {
      if (isHad(fact)) continue;
      const providers = this.providers[fact] as number[];
      if (providers.every(accept)) return providers;
      for (const prerequisite of this.prerequisitesOf(fact)) landmarks.add(prerequisite);
    }
    return undefined;
  }

  private prerequisitesOf(fact: number): readonly number[] {
    let shared = this.prerequisites.get(fact);
    if (!shared) {
      const [first = [], ...others] = (this.providers[fact] ?? []).map(
        (index) => this.task.actions[index]?.needs ?? [],
      );
      shared = first.filter((need) => others.every((needs) => needs.includes(need)));
      this.prerequisites.set(fact, shared);
    }
    return shared;
  }
}
