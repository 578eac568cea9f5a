import type { Budget } from "../../problem.js";
import { LandmarkCut } from "../bounds/lm-cut.js";
import type { Relaxation } from "../bounds/relaxation.js";
import { NumberHeap } from "../space/number-heap.js";
import { withRoom } from "../space/packed-lists.js";
import { StateSpace } from "../space/state-space.js";
import type { Action, Task } from "../task/task.js";
import { LandmarkStore } from "./landmark-store.js";
import { StubbornSets } from "./stubborn-sets.js";

/*
 * A* for the cheapest sequence of actions from the given facts to the goal. A sequence costs the sum of its actions'
 * prices; time, pools and whole-plan constraints play no part. A state is a set of facts. The open state with the least
 * key comes first: the cost of reaching it plus an estimate of the cost that remains.
 *
 * The estimate comes from landmarks: sets of actions of which every way from a state to the goal uses one. The LM-cut
 * heuristic finds them and gives each a weight. It is slow, so a state is queued under the landmarks that it inherits
 * from its parent, and LM-cut adds the rest only when the state reaches the front.
 *
 * Invariants:
 * 1. The estimate is admissible: it never exceeds the true remaining cost. The weights of the landmarks that hold an
 *    action add up to at most its price, and a landmark is inherited only across an action that is not in it.
 * 2. The estimate need not be consistent (it may fall by more than an action's price), so a closed state is reopened
 *    when a cheaper way to it is found.
 * 3. The goal is tested when a state leaves the queue, so the sequence returned is a cheapest one, up to rounding.
 * 4. Pruning discards a state whose key reaches `limit`, and the actions outside a stubborn set: a subset that is sure
 *    to hold the first action of some cheapest way on. Other sequences of the same cost may be lost.
 * 5. No sequence costs less than `lowerBound`, at any time. "none" proves that none costs less than `limit`.
 * 6. "stopped" proves nothing more: the budget has ended, or the store of states or of landmarks is full. After a
 *    budget has ended, `run` resumes where it stopped.
 *
 * The caller must guarantee that no price is negative, and that `limit` never rises between calls, since what was
 * pruned is gone. Once `run` has returned a sequence, the search is over.
 */

/** Sums that differ only by float noise must tie, or the last layer is searched in full. */
function rounded(cost: number): number {
  return Math.round(cost * 1e11) / 1e11;
}

/** One A* search, which can be stopped and resumed. */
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
