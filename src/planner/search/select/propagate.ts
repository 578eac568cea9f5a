import type { Budget } from "../problem.js";
import { type Measure, weightsOf } from "../ranking.js";
import type { Action, Task } from "../reduce/task.js";
import { atMost } from "../tolerance.js";
import { excludeUseless, findLandmarks, type Landmark } from "./deadlines.js";
import { excludeDetours } from "./detours.js";
import { earliestTimes } from "./earliest.js";
import type { Selection } from "./selection.js";
import { cutBound, landmarkBound } from "./sum-bound.js";
import type { Limit, Target } from "./target.js";
import { chainValue, claimChain, priceOfTime, slowestChain } from "./trade-off.js";
import { type Sum, shareOf, type Weights } from "./weights.js";

/** What is known of the plans that agree with a selection and meet a target. */
export interface Node {
  /** Those still in question, by earliest finish. */
  actions: readonly Action[];
  /** All of them, and those with no candidate in yet. */
  necessary: readonly Landmark[];
  landmarks: readonly Landmark[];
  deadline: number;
  /** Lower bounds: on latency, and on each of the target's sums. */
  readonly bounds: Map<Measure, number>;
}

/** A round that decides something may let the next decide more. The gain soon fades. */
const MOST_ROUNDS = 6;

/** Decides what the target forces. Undefined if no plan can meet it, or if the budget ends. */
export function propagate(task: Task, selection: Selection, target: Target, budget: Budget): Node | undefined {
  const node: Node = {
    actions: task.actions,
    necessary: [],
    landmarks: [],
    deadline: target.deadline,
    bounds: new Map(),
  };
  const propagation = new Propagation(task, selection, target, node, budget);
  if (!propagation.applyCeilings()) return undefined;
  for (let round = 1; ; round++) {
    const { depth } = selection;
    if (!propagation.applyTimes() || !propagation.applySums(false)) return undefined;
    if (selection.depth > depth && round < MOST_ROUNDS) continue;
    const before = selection.depth;
    if (node.landmarks.length > 0 && !propagation.applySums(true)) return undefined;
    if (selection.depth === before || round >= MOST_ROUNDS) return node;
  }
}

class Propagation {
  constructor(
    private readonly task: Task,
    private readonly selection: Selection,
    private readonly target: Target,
    private readonly node: Node,
    private readonly budget: Budget,
  ) {}

  applyCeilings(): boolean {
    const { actions, problem } = this.task;
    if (!this.budget.spend(actions.length)) return false;
    return this.target.ceilings.every(({ measure, cap }) =>
      actions.every(
        (action) => shareOf(action.operator, measure, problem.ranking) <= cap || this.selection.exclude(action),
      ),
    );
  }

  applyTimes(): boolean {
    const { task, selection, node, budget } = this;
    const { deadline } = node;
    const live = node.actions.filter((action) => action.status !== "out");
    const order = earliestTimes(task, live, { certain: false, deadline }, budget);
    if (!order) return false;
    let latency = 0;
    for (const action of live) {
      action.soonest = action.finish;
      if (action.finish === Infinity && !selection.exclude(action)) return false;
      if (action.status === "in") latency = Math.max(latency, action.finish);
    }
    node.bounds.set("latency", latency);
    const landmarks = findLandmarks(order, selection, deadline, budget);
    if (!landmarks || !excludeUseless(task, order, selection, deadline, budget)) return false;
    node.actions = order;
    node.necessary = landmarks;
    node.landmarks = landmarks.filter(({ candidates }) => candidates.every((action) => action.status !== "in"));
    return true;
  }

  /** With `deep`, the ranked sums get the dearer bounds as well. */
  applySums(deep: boolean): boolean {
    const { target, node } = this;
    for (const { weights, cap } of deep ? [] : target.budgets) {
      if (!this.enforce(this.bound(weights, cap, false), cap)) return false;
    }
    for (const weights of deep ? [] : target.workloads) {
      const latency = this.bound(weights, node.deadline, false);
      this.raise("latency", latency);
      if (!this.enforce(latency, node.deadline)) return false;
    }
    return target.sums.every((sum) =>
      sum.measure === "weighted" ? this.applyWeighted(sum, deep) : this.applySum(sum, deep),
    );
  }

  private applySum({ measure, weights, cap }: Limit, deep: boolean): boolean {
    const { task, node } = this;
    let bound = this.bound(weights, cap, deep);
    this.raise(measure, bound);
    if (!this.enforce(bound, cap)) return false;
    if (!deep || node.deadline === Infinity || cap === Infinity) return true;
    const chain = slowestChain(task, node.necessary);
    const price = priceOfTime(chain, node.deadline);
    if (price === 0) return true;
    // The tolerance covers the rounding in a difference of large numbers.
    bound += chainValue(chain, price) - price * atMost(node.deadline);
    claimChain(chain, price);
    return this.budget.spend(20 * chain.length) && this.enforce(bound, cap);
  }

  /** Whatever of the cap the cost, the risk and the confidence leave is a deadline. */
  private applyWeighted({ weights, cap }: Sum, deep: boolean): boolean {
    const { task, node } = this;
    const prices = weightsOf(task.problem.ranking);
    let confidence = 1;
    for (const { status, operator } of node.actions) {
      if (status === "in") confidence = Math.min(confidence, operator.confidence);
    }
    const doubt = prices.confidence * (1 - confidence);
    const time = prices.latency * (node.bounds.get("latency") ?? 0);
    const timeless = doubt + this.bound(weights, cap - doubt - time, deep);
    this.raise("weighted", timeless + time);
    if (!this.enforce(timeless + time, cap)) return false;
    if (prices.latency === 0) return true;
    node.deadline = Math.min(node.deadline, (cap - timeless) / prices.latency);
    if (!deep) return true;
    const chain = slowestChain(task, node.necessary);
    const bound = timeless + chainValue(chain, prices.latency);
    claimChain(chain, prices.latency);
    this.raise("weighted", bound);
    return this.enforce(bound, cap);
  }

  /** A lower bound on a sum, which may stop short once past `cap`. `Infinity` if no plan fits, or the budget ends. */
  private bound(weights: Weights, cap: number, deep: boolean): number {
    const { task, node, budget } = this;
    if (!budget.spend(2 * node.actions.length)) return Infinity;
    const bound = landmarkBound(node.actions, node.landmarks, weights);
    if (!deep || bound > cap || cap === Infinity) return bound;
    const live = (): Action[] => node.actions.filter((action) => action.status !== "out");
    if (!excludeDetours(task, this.selection, live(), cap - bound, budget)) return Infinity;
    return bound + cutBound(task, live(), cap - bound, budget);
  }

  /** Excludes each action whose `residual` would take the bound past the cap. False if it is past already. */
  private enforce(bound: number, cap: number): boolean {
    if (bound > cap || bound === Infinity) return false;
    return this.node.actions.every((action) => bound + action.residual <= cap || this.selection.exclude(action));
  }

  private raise(measure: Measure, bound: number): void {
    this.node.bounds.set(measure, Math.max(bound, this.node.bounds.get(measure) ?? 0));
  }
}
