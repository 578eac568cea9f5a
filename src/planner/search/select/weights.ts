import { reliabilityBand } from "../figures.js";
import type { Operator, Ranking } from "../problem.js";
import { type Measure, weightsOf } from "../ranking.js";
import type { Task } from "../reduce/task.js";
import { atMost } from "../tolerance.js";

/** By action index. */
export type Weights = readonly number[];

/** A limit on the sum of the steps' weights. */
export interface Sum {
  readonly weights: Weights;
  readonly cap: number;
}

const RISK_POINTS = [0, 1, 3, 9];
/** Shared things that bound the latency, busiest first. More would cost more than they prune. */
const MOST_WORKLOADS = 8;

/** What a step adds to a measure. For `weighted`, the part that adds up: cost and risk. */
export function shareOf(operator: Operator, measure: Measure, ranking: Ranking): number {
  switch (measure) {
    case "critical":
      return Number(operator.risk === 3);
    case "high":
      return Number(operator.risk === 2);
    case "medium":
      return Number(operator.risk === 1);
    case "confidence":
      return 1 - operator.confidence;
    case "unverified":
      return Number(operator.unverified);
    case "reliability":
      return reliabilityBand(operator.reliability);
    case "soft":
      return operator.penalty;
    case "steps":
      return 1;
    case "weighted":
      return weightsOf(ranking).cost * operator.cost + weightsOf(ranking).risk * (RISK_POINTS[operator.risk] ?? 0);
    default:
      return operator[measure];
  }
}

export function isSetByWorstStep(measure: Measure): boolean {
  return measure === "confidence" || measure === "reliability";
}

/** A write carries its verifier's weight, so that a bound sees both as soon as it sees the write. */
export function weigh(task: Task, share: (operator: Operator) => number): Weights {
  const weights = new Array<number>(task.indexCount).fill(0);
  for (const action of task.actions) {
    const { index } = action.verifies ?? action;
    if (action !== task.goal) weights[index] = (weights[index] as number) + share(action.operator);
  }
  return weights;
}

/** The budget pools that could be overspent. */
export function budgetSums(task: Task): Sum[] {
  const demand = new Map<number, number>();
  for (const { operator } of task.actions) {
    for (const { pool, units } of operator.uses) demand.set(pool, (demand.get(pool) ?? 0) + units);
  }
  return task.problem.pools.flatMap(({ budget, capacity }, pool) => {
    if (!budget || (demand.get(pool) ?? 0) <= capacity) return [];
    return { weights: weigh(task, (operator) => unitsOf(operator, pool)), cap: atMost(capacity) };
  });
}

/** Weights whose sum no plan's latency is below: the time of a whole pool, or of the writes to one resource. */
export function workloads(task: Task): Weights[] {
  const { pools } = task.problem;
  const shares = new Map<number, { total: number; of: (operator: Operator) => number }>();
  const add = (key: number, operator: Operator, of: (operator: Operator) => number): void => {
    const share = shares.get(key) ?? { total: 0, of };
    share.total += of(operator);
    shares.set(key, share);
  };
  for (const { operator } of task.actions) {
    for (const { pool } of operator.uses) {
      const { budget, capacity } = pools[pool] ?? { budget: true, capacity: 0 };
      if (!budget && capacity > 0) add(pool, operator, (user) => (user.latency * unitsOf(user, pool)) / capacity);
    }
    for (const resource of operator.write ? operator.resources : []) {
      add(pools.length + resource, operator, (user) =>
        user.write && user.resources.includes(resource) ? user.latency : 0,
      );
    }
  }
  const busiest = [...shares.values()].sort((a, b) => b.total - a.total).slice(0, MOST_WORKLOADS);
  return busiest.map((share) => weigh(task, share.of));
}

function unitsOf(operator: Operator, pool: number): number {
  return operator.uses.find((use) => use.pool === pool)?.units ?? 0;
}
