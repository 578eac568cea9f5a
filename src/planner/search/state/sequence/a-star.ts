import type { Budget } from "../../problem.js";
import { LandmarkCut } from "../bounds/lm-cut.js";
import type { Relaxation } from "../bounds/relaxation.js";
import { NumberHeap } from "../space/number-heap.js";
import { withRoom } from "../space/packed-lists.js";
import { StateSpace } from "../space/state-space.js";
import type { Action, Task } from "../task/task.js";
import { LandmarkStore } from "./landmark-store.js";
import { StubbornSets } from "./stubborn-sets.js";

/** Sums that differ only by float noise must tie, or the last layer is searched in full. */
function rounded(cost: number): number {
  return Math.round(cost * 1e11) / 1e11;
}

/**
 * A* for the cheapest sequence. A state is queued under the landmarks that it inherits, which cost nothing to
 * know, and LM-cut completes them only if the state reaches the front. It can be stopped and resumed.
 */
export class CheapestSequence {
  /** Costs nearer than this may be taken as equal. */
  static readonly RESOLUTION = 2e-11;
  /** No sequence costs less. */
  lowerBound = 0;
  private readonly space: StateSpace;
  private readonly open = new NumberHeap();
  private readonly landmarks = new LandmarkStore();
  private readonly lmCut: LandmarkCut;
  private readonly stubborn: StubbornSets;
  private estimates = new Float64Array(16);
  /** Each state's list of landmarks plus one, or 0 before it is evaluated. */
  private lists = new Int32Array(16);
  private closed = new Uint8Array(16);
  private effort = 0;

  constructor(
    private readonly task: Task,
    private readonly relaxation: Relaxation,
    private readonly prices: Float64Array,
  ) {
    this.space = new StateSpace(task);
    this.lmCut = new LandmarkCut(relaxation);
    this.stubborn = new StubbornSets(task, this.space);
    this.open.push(0, 0, 0);
  }

  /** Looks for a sequence that costs less than `limit`, which must not rise between calls. "none" is a proof. */
  run(limit: number, budget: Budget): Action[] | "none" | "stopped" {
    const { open, space } = this;
    const ceiling = rounded(limit);
    while (open.size > 0 && open.leastKey < ceiling) {
      const key = open.leastKey;
      this.lowerBound = Math.max(this.lowerBound, key);
      if (space.full || this.landmarks.full || !budget.spend(this.effort)) return "stopped";
      this.effort = 1;
      const state = open.pop();
      if (this.closed[state] || this.deferred(state, key, ceiling)) continue;
      if (space.holdsAll(state, this.task.goal)) return this.finish(state);
      const charged = this.evaluate(state);
      if (!this.deferred(state, key, ceiling)) this.expand(state, charged, ceiling);
    }
    return "none";
  }

  private finish(goal: number): Action[] {
    const { parents, via } = this.space;
    // Summed afresh, free of the rounding that the search applies at each step.
    this.lowerBound = 0;
    for (let at = goal; at > 0; at = parents[at] as number) this.lowerBound += this.prices[via[at] as number] as number;
    return this.space.sequenceTo(goal);
  }

  /** Puts a state back if its bound has risen above the key that it was queued under. */
  private deferred(state: number, key: number, ceiling: number): boolean {
    const estimate = this.estimates[state] as number;
    const total = rounded((this.space.costs[state] as number) + estimate);
    if (total <= key) return false;
    if (total < ceiling) this.open.push(state, total, estimate);
    return true;
  }

  /** Returns the weight of the state's landmarks, and leaves what they spare of each price in `lmCut.remaining`. */
  private evaluate(state: number): number {
    const { space, landmarks, lmCut } = this;
    lmCut.remaining.set(this.prices);
    const known = (this.lists[state] as number) - 1;
    if (known >= 0) return landmarks.charge(known, lmCut.remaining);
    const inherited = state === 0 ? -1 : (this.lists[space.parents[state] as number] as number) - 1;
    const list = landmarks.open(inherited, space.via[state] as number);
    this.lists[state] = list + 1;
    let charged = landmarks.charge(list, lmCut.remaining);
    charged += lmCut.bound(space.factsOf(state), landmarks.add);
    this.effort += lmCut.effort;
    this.estimates[state] = Math.max(this.estimates[state] as number, charged);
    return charged;
  }

  private expand(state: number, charged: number, ceiling: number): void {
    const { space, prices } = this;
    const { actions } = this.task;
    const { remaining } = this.lmCut;
    const spent = space.costs[state] as number;
    const own = this.estimates[state] as number;
    this.closed[state] = 1;
    for (const index of this.worthTrying(state)) {
      if (space.full) break;
      const price = prices[index] as number;
      const estimate = Math.max(0, charged + (remaining[index] as number) - price, own - price);
      if (rounded(spent + price + estimate) >= ceiling) continue;
      this.effort += space.successorEffort;
      this.relax(space.successor(state, actions[index] as Action), state, index, estimate);
    }
    // A full space may have cut the expansion short, so the state must go on holding the bound down.
    if (space.full) this.open.push(state, rounded(spent + own), own);
  }

  private worthTrying(state: number): readonly number[] {
    const { stubborn, relaxation } = this;
    const applicable = this.space.applicable(state);
    this.effort += stubborn.active ? relaxation.passEffort : relaxation.passEffort >> 1;
    return stubborn.active ? stubborn.prune(state, applicable) : applicable;
  }

  private relax(state: number, parent: number, action: number, inherited: number): void {
    const { space } = this;
    if (state >= this.lists.length) this.grow(state + 1);
    const cost = rounded((space.costs[parent] as number) + (this.prices[action] as number));
    const known = space.costs[state] as number;
    const betterInformed = inherited > (this.estimates[state] as number);
    if (betterInformed) this.estimates[state] = inherited;
    if (cost < known) {
      const estimate = this.estimates[state] as number;
      space.link(state, parent, action, cost);
      this.closed[state] = 0;
      this.open.push(state, rounded(cost + estimate), estimate);
    } else if (cost === known && betterInformed && this.lists[state] === 0) {
      space.link(state, parent, action, cost);
    }
  }

  private grow(length: number): void {
    this.estimates = withRoom(this.estimates, length);
    this.lists = withRoom(this.lists, length);
    this.closed = withRoom(this.closed, length);
  }
}
