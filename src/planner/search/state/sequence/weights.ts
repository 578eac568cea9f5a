import { figuresOf } from "../../figures.js";
import type { Problem } from "../../problem.js";
import { measureOf, measuresOf, weightsOf } from "../../ranking.js";
import { weigh } from "../bounds/relaxation.js";
import type { Task } from "../task/task.js";
import { unitsOf } from "../timeline/timeline.js";

/** How much more one measure counts than the next. */
const PRIORITY = 16;

/** Weights under which a light sequence tends to rank well. */
export function rankedWeights({ ranking }: Problem, task: Task): Float64Array {
  const alone = task.actions.map(({ source }) => figuresOf([source], source.latency));
  const columns = measuresOf(ranking).map((measure) => alone.map((figures) => measureOf(figures, measure, ranking)));
  return blend(task, columns);
}

/** Weights under which a light sequence tends to keep within one limit, for each of the problem's limits. */
export function limitWeights({ maxCost, maxLatency, judge, pools }: Problem, task: Task): (() => Float64Array)[] {
  const sparing = (valueFor: (source: Problem["operators"][number]) => number) => (): Float64Array =>
    blend(task, [task.actions.map(({ source }) => valueFor(source))]);
  const weights = pools.flatMap(({ budget }, pool) => (budget ? [sparing((source) => unitsOf(source, pool))] : []));
  if (judge || maxCost < Infinity) weights.push(sparing((source) => source.cost));
  if (judge || maxLatency < Infinity) weights.push(sparing((source) => source.latency));
  if (judge) weights.push(sparing((source) => 1 - source.confidence));
  return weights;
}

/** What each action adds to the ranking's first figure, if that is a plain sum over the steps. */
export function leadingPrices({ ranking }: Problem, task: Task): Float64Array | undefined {
  const [first] = ranking.order;
  if (first === "cost") return weigh(task, ({ source }) => source.cost);
  if (first !== "weighted") return undefined;
  const { latency, confidence } = weightsOf(ranking);
  const isSum = latency === 0 && (confidence === 0 || task.actions.every(({ source }) => source.confidence === 1));
  return isSum ? weigh(task, ({ source }) => measureOf(figuresOf([source], 0), "weighted", ranking)) : undefined;
}

/** Columns of one value for each action, most important first, folded into weights of at least 1. */
function blend(task: Task, columns: readonly (readonly number[])[]): Float64Array {
  const weights = weigh(task, () => 1);
  let scale = 1;
  for (const column of columns.toReversed()) {
    const positive = column.filter((value) => value > 0);
    if (positive.length === 0) continue;
    scale *= PRIORITY;
    const mean = positive.reduce((a, b) => a + b) / positive.length;
    column.forEach((value, index) => {
      (weights[index] as number) += (scale * value) / mean;
    });
  }
  return weights;
}
