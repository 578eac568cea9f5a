import { NumberHeap } from "../space/number-heap.js";
import { ENTRIES_PER_UNIT, type Relaxation } from "./relaxation.js";

/** A remaining weight this small is float noise. */
export const NOISE = 1e-12;
/** The most that one bound may take, since the budget is not consulted inside it. */
const MAX_EFFORT = 5000;

/**
 * The landmark-cut bound (Helmert and Domshlak): never more than the least total weight that reaches the goal.
 * It finds a set of actions of which every plan holds one, charges the lightest, discounts them all, and repeats.
 * A cut is every action that enters the goal zone, which saves a forward pass and is still a landmark.
 */
export class LandmarkCut {
  /** The weight that no landmark has charged yet. The caller fills it before `bound`. */
  readonly remaining: Float64Array;
  /** The effort of the last `bound`. */
  effort = 0;
  private readonly distances: Float64Array;
  private readonly missing: Int32Array;
  /** For each action that was reached, its most distant need. */
  private readonly supporters: Int32Array;
  private readonly heap = new NumberHeap();
  /** Facts at the distance now being settled. Most actions are free by then, so most facts skip the heap. */
  private readonly level: Int32Array;
  private readonly zone: Int32Array;
  private readonly inZone: Uint8Array;
  private readonly cut: Int32Array;
  private readonly inCut: Uint8Array;
  private visited = 0;

  constructor(private readonly relaxation: Relaxation) {
    const { factCount, actionCount } = relaxation;
    this.remaining = new Float64Array(actionCount);
    this.distances = new Float64Array(factCount);
    this.missing = new Int32Array(actionCount);
    this.supporters = new Int32Array(actionCount);
    this.level = new Int32Array(factCount);
    this.zone = new Int32Array(factCount);
    this.inZone = new Uint8Array(factCount);
    this.cut = new Int32Array(actionCount);
    this.inCut = new Uint8Array(actionCount);
  }

  /**
   * `Infinity` if the goal cannot be reached from `facts`. `onLandmark` sees each landmark as the first `size`
   * entries of `actions`. Past `MAX_EFFORT` it stops with the weaker bound that it has.
   */
  bound(facts: readonly number[], onLandmark?: (actions: Int32Array, size: number, weight: number) => void): number {
    const { goal, passEffort } = this.relaxation;
    const { remaining, cut, distances } = this;
    this.visited = 0;
    this.effort = passEffort;
    this.explore(facts);
    if (distances[goal] === Infinity) return Infinity;
    let total = 0;
    while ((distances[goal] as number) > 0 && this.effort < MAX_EFFORT) {
      const size = this.findCut();
      let weight = Infinity;
      for (let at = 0; at < size; at++) weight = Math.min(weight, remaining[cut[at] as number] as number);
      total += weight;
      onLandmark?.(cut, size, weight);
      this.discount(size, weight);
      this.effort = passEffort + Math.ceil(this.visited / ENTRIES_PER_UNIT);
    }
    return total;
  }

  /** Dijkstra's algorithm for h-max. */
  private explore(facts: readonly number[]): void {
    const { consumers, provides, needCounts, always } = this.relaxation;
    const { distances, missing, supporters, remaining, heap, level } = this;
    distances.fill(Infinity);
    missing.set(needCounts);
    let tail = 0;
    level[tail++] = always;
    for (const fact of facts) level[tail++] = fact;
    for (let at = 0; at < tail; at++) distances[level[at] as number] = 0;
    for (let head = 0; head < tail || heap.size > 0; ) {
      const fact = head < tail ? (level[head++] as number) : this.popFresh();
      if (fact < 0) continue;
      const distance = distances[fact] as number;
      for (let at = consumers.starts[fact] as number, end = consumers.starts[fact + 1] as number; at < end; at++) {
        const action = consumers.items[at] as number;
        if (--(missing[action] as number) > 0) continue;
        supporters[action] = fact;
        const reach = distance + (remaining[action] as number);
        for (let p = provides.starts[action] as number, last = provides.starts[action + 1] as number; p < last; p++) {
          const provided = provides.items[p] as number;
          if (reach >= (distances[provided] as number)) continue;
          distances[provided] = reach;
          if (reach === distance) level[tail++] = provided;
          else heap.push(provided, reach, 0);
        }
      }
    }
  }

  /** The nearest queued fact, or -1 if a shorter way to it was found since. */
  private popFresh(): number {
    const key = this.heap.leastKey;
    const fact = this.heap.pop();
    return key === this.distances[fact] ? fact : -1;
  }

  /** The goal zone holds the facts from which the goal is free. Returns the size of the cut around it. */
  private findCut(): number {
    const { providers, goal } = this.relaxation;
    const { zone, inZone, cut, inCut, missing, supporters, remaining } = this;
    let zoneSize = 0;
    let entering = 0;
    zone[zoneSize++] = goal;
    inZone[goal] = 1;
    for (let next = 0; next < zoneSize; next++) {
      const fact = zone[next] as number;
      const end = providers.starts[fact + 1] as number;
      this.visited += end - (providers.starts[fact] as number);
      for (let at = providers.starts[fact] as number; at < end; at++) {
        const action = providers.items[at] as number;
        if (missing[action] !== 0 || inCut[action]) continue;
        const supporter = supporters[action] as number;
        if (inZone[supporter]) continue;
        if (remaining[action] === 0) {
          inZone[supporter] = 1;
          zone[zoneSize++] = supporter;
        } else {
          inCut[action] = 1;
          cut[entering++] = action;
        }
      }
    }
    let size = 0;
    for (let at = 0; at < entering; at++) {
      const action = cut[at] as number;
      inCut[action] = 0;
      if (!inZone[supporters[action] as number]) cut[size++] = action;
    }
    for (let at = 0; at < zoneSize; at++) inZone[zone[at] as number] = 0;
    return size;
  }

  /** Makes the cut lighter, and repairs the distances that this shortens. */
  private discount(size: number, weight: number): void {
    const { consumers } = this.relaxation;
    const { cut, remaining, supporters, missing, heap } = this;
    for (let at = 0; at < size; at++) {
      const action = cut[at] as number;
      const left = (remaining[action] as number) - weight;
      remaining[action] = left < NOISE ? 0 : left;
      this.refire(action);
    }
    while (heap.size > 0) {
      const fact = this.popFresh();
      if (fact < 0) continue;
      const end = consumers.starts[fact + 1] as number;
      this.visited += 8 + end - (consumers.starts[fact] as number);
      for (let at = consumers.starts[fact] as number; at < end; at++) {
        const action = consumers.items[at] as number;
        if (supporters[action] === fact && missing[action] === 0) this.refire(action);
      }
    }
  }

  private refire(action: number): void {
    const { needs, provides } = this.relaxation;
    const { distances } = this;
    let supporter = this.supporters[action] as number;
    for (let at = needs.starts[action] as number, end = needs.starts[action + 1] as number; at < end; at++) {
      const fact = needs.items[at] as number;
      if ((distances[fact] as number) > (distances[supporter] as number)) supporter = fact;
      this.visited += 2;
    }
    this.supporters[action] = supporter;
    const reach = (distances[supporter] as number) + (this.remaining[action] as number);
    for (let at = provides.starts[action] as number, end = provides.starts[action + 1] as number; at < end; at++) {
      const fact = provides.items[at] as number;
      if (reach >= (distances[fact] as number)) continue;
      distances[fact] = reach;
      this.heap.push(fact, reach, 0);
    }
  }
}
