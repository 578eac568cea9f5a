import type { Budget } from "../../problem.js";
import type { Action, Task } from "./task.js";

/** The table of pairs is quadratic in this. */
const MAX_FACTS = 2048;

/**
 * The h² test: finds the pairs of facts that can hold together, and drops each action that needs any other pair.
 * Undefined if the goal holds such a pair, which proves that there is no plan. If the budget ends, nothing is dropped.
 */
export function withoutMutexActions(task: Task, budget: Budget): Task | undefined {
  if (task.factCount > MAX_FACTS) return task;
  const pairs = new ReachablePairs(task);
  for (let grew = true; grew; ) {
    if (!budget.spend(task.actions.length * (1 + (task.factCount >> 8)))) return task;
    grew = false;
    for (const action of task.actions) grew = pairs.apply(action) || grew;
  }
  if (!pairs.allow(task.goal)) return undefined;
  return { ...task, actions: task.actions.filter((action) => pairs.allow(action.needs)) };
}

class ReachablePairs {
  private readonly width: number;
  /** For each fact, a bit set of those that can hold with it. A last row holds every fact reached. */
  private readonly rows: Int32Array;
  private readonly reached: number;
  private readonly companions: Int32Array;

  constructor({ factCount, given }: Task) {
    this.width = (factCount >> 5) + 1;
    this.reached = factCount;
    this.rows = new Int32Array((factCount + 1) * this.width);
    this.companions = new Int32Array(this.width);
    this.apply({ needs: [], removes: [], provides: given });
  }

  /** Whether every pair of these facts can hold. Leaves in `companions` the facts that can hold with them all. */
  allow(facts: readonly number[]): boolean {
    const { rows, width, companions } = this;
    for (let word = 0; word < width; word++) {
      let bits = rows[this.reached * width + word] as number;
      for (const fact of facts) bits &= rows[fact * width + word] as number;
      companions[word] = bits;
    }
    return facts.every((fact) => ((companions[fact >> 5] as number) & (1 << fact)) !== 0);
  }

  /** Returns whether the action reached a new pair. */
  apply({ needs, removes, provides }: Pick<Action, "needs" | "removes" | "provides">): boolean {
    if (!this.allow(needs)) return false;
    const { rows, width, companions } = this;
    for (const fact of removes) (companions[fact >> 5] as number) &= ~(1 << fact);
    for (const fact of provides) (companions[fact >> 5] as number) |= 1 << fact;
    let grew = false;
    for (const fact of provides) {
      this.mark(this.reached, fact);
      for (let word = 0; word < width; word++) {
        let fresh = (companions[word] as number) & ~(rows[fact * width + word] as number);
        (rows[fact * width + word] as number) |= fresh;
        grew ||= fresh !== 0;
        for (; fresh !== 0; fresh &= fresh - 1) this.mark((word << 5) + 31 - Math.clz32(fresh & -fresh), fact);
      }
    }
    return grew;
  }

  private mark(row: number, fact: number): void {
    (this.rows[row * this.width + (fact >> 5)] as number) |= 1 << fact;
  }
}
