import { Exploration } from "./exploration.js";
import type { Relaxation } from "./relaxation.js";

/** The FF heuristic: the weight of a plan that ignores `removes`. It guides a search and bounds nothing. */
export class RelaxedPlan {
  /** The actions of the last plan. Those that can run at once are the ones worth trying first. */
  readonly actions = new Set<number>();
  private readonly exploration: Exploration;

  constructor(
    private readonly relaxation: Relaxation,
    private readonly weights: Float64Array,
  ) {
    this.exploration = new Exploration(relaxation);
  }

  /** `Infinity` proves that the goal cannot be reached from `facts`. */
  estimate(facts: readonly number[]): number {
    const { needs, actionCount } = this.relaxation;
    const { exploration, actions, weights } = this;
    actions.clear();
    exploration.reset(facts);
    if (exploration.run(weights, "sum") === Infinity) return Infinity;
    let total = 0;
    actions.add(actionCount - 1);
    for (const action of actions) {
      total += weights[action] as number;
      for (let at = needs.starts[action] as number; at < (needs.starts[action + 1] as number); at++) {
        const achiever = exploration.achievers[needs.items[at] as number] as number;
        if (achiever >= 0) actions.add(achiever);
      }
    }
    return total;
  }

  /** The last plan's actions, each after those that it needs. */
  inOrder(): number[] {
    const { needs, actionCount } = this.relaxation;
    const depthOf = (action: number): number =>
      needs.items
        .subarray(needs.starts[action], needs.starts[action + 1])
        .reduce((depth, fact) => Math.max(depth, this.exploration.distances[fact] as number), 0);
    const real = [...this.actions].filter((action) => action < actionCount - 1);
    const depths = new Map(real.map((action) => [action, depthOf(action)]));
    return real.sort((a, b) => (depths.get(a) as number) - (depths.get(b) as number));
  }
}
