import { NumberHeap } from "../space/number-heap.js";
import type { Relaxation } from "./relaxation.js";

/**
 * How an action's weight joins the distances of its needs. `sum` adds them all (h-add, an estimate). `path` adds it
 * to the greatest (h-max, which bounds a critical path). `worst` takes the greatest of all (a bottleneck).
 */
export type Combination = "sum" | "path" | "worst";

type Windows = readonly (((time: number) => number) | undefined)[];

/** Sums can double at each step, and must not be mistaken for `Infinity`, which means out of reach. */
const MAX_SUM = 1e100;

/** Dijkstra's algorithm on a relaxation. */
export class Exploration {
  readonly distances: Float64Array;
  /** For each fact that was reached, the action that gave it its distance, or -1 for a source. */
  readonly achievers: Int32Array;
  private readonly missing: Int32Array;
  private readonly sums: Float64Array;
  private readonly heap = new NumberHeap();

  constructor(readonly relaxation: Relaxation) {
    this.distances = new Float64Array(relaxation.factCount);
    this.achievers = new Int32Array(relaxation.factCount);
    this.missing = new Int32Array(relaxation.actionCount);
    this.sums = new Float64Array(relaxation.actionCount);
  }

  /** Starts afresh from facts that are at hand. */
  reset(facts: readonly number[], distance = 0): void {
    this.distances.fill(Infinity);
    this.missing.set(this.relaxation.needCounts);
    this.sums.fill(0);
    this.reach(this.relaxation.always, distance);
    for (const fact of facts) this.reach(fact, distance);
  }

  reach(fact: number, distance: number, achiever = -1): void {
    if (distance >= (this.distances[fact] as number)) return;
    this.distances[fact] = distance;
    this.achievers[fact] = achiever;
    this.heap.push(fact, distance, 0);
  }

  /** Settles every fact, and returns the goal's distance. On a `path`, `windows` may delay each action's start. */
  run(weights: Float64Array, combination: Combination, windows?: Windows): number {
    const { consumers, provides, goal } = this.relaxation;
    const { distances, missing, sums, heap } = this;
    while (heap.size > 0) {
      const distance = heap.leastKey;
      const fact = heap.pop();
      if (distance > (distances[fact] as number)) continue;
      for (let at = consumers.starts[fact] as number, end = consumers.starts[fact + 1] as number; at < end; at++) {
        const action = consumers.items[at] as number;
        (sums[action] as number) += distance;
        if (--(missing[action] as number) > 0) continue;
        const weight = weights[action] as number;
        let reach = (windows?.[action]?.(distance) ?? distance) + weight;
        if (combination === "sum") reach = Math.min((sums[action] as number) + weight, MAX_SUM);
        else if (combination === "worst") reach = Math.max(distance, weight);
        for (let p = provides.starts[action] as number, last = provides.starts[action + 1] as number; p < last; p++) {
          this.reach(provides.items[p] as number, reach, action);
        }
      }
    }
    return distances[goal] as number;
  }
}
