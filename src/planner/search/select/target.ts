import type { Figures, Operator } from "../problem.js";
import { type Measure, measureOf, measuresOf } from "../ranking.js";
import type { Task } from "../reduce/task.js";
import { atMost, below, grainOf } from "../tolerance.js";
import { budgetSums, isSetByWorstStep, type Sum, shareOf, type Weights, weigh, workloads } from "./weights.js";

export interface Limit extends Sum {
  readonly measure: Measure;
}

/** How the actions of one task stand on one measure. */
interface Scale {
  readonly weights: Weights;
  /** No plan's value is higher. */
  readonly most: number;
  /** Every plan's value is a multiple of it, unless it is 0. */
  readonly grain: number;
}

/** What a plan must meet to be worth finding. All limits are inclusive. */
export interface Target {
  readonly deadline: number;
  /** Limits on single steps. */
  readonly ceilings: readonly Limit[];
  /** Limits on the measures that add up. The one being improved, if it is such, is the last. */
  readonly sums: readonly Limit[];
  readonly budgets: readonly Sum[];
  readonly workloads: readonly Weights[];
}

/** Makes the targets of one task, weighing its actions once for each measure. */
export class Targets {
  private readonly scales = new Map<Measure, Scale>();
  private readonly measures: readonly Measure[];
  private readonly budgets: readonly Sum[];
  private readonly workloads: readonly Weights[];

  constructor(private readonly task: Task) {
    this.measures = measuresOf(task.problem.ranking);
    this.budgets = budgetSums(task);
    this.workloads = workloads(task);
  }

  /** Within the problem's bounds, better than `best` on `measure`, and no worse on those before it. */
  toImprove(measure: Measure, best: Figures | undefined): Target {
    const { ranking, maxCost, maxLatency } = this.task.problem;
    const ceilings: Limit[] = [];
    const sums: Limit[] = [];
    const limit = (name: Measure, cap: number): void => {
      const { weights, most } = this.scaleOf(name);
      if (name === measure || most > cap)
        (isSetByWorstStep(name) ? ceilings : sums).push({ measure: name, weights, cap });
    };
    const settled = this.measures.slice(0, this.measures.indexOf(measure) + 1);
    if (maxCost < Infinity && !settled.includes("cost")) limit("cost", atMost(maxCost));
    let deadline = atMost(maxLatency);
    for (const current of settled) {
      const value = best ? measureOf(best, current, ranking) : Infinity;
      const cap = current === measure ? below(value, this.scaleOf(current).grain) : atMost(value);
      if (current === "latency") deadline = Math.min(deadline, cap);
      else if (current === "cost") limit(current, Math.min(cap, atMost(maxCost)));
      else limit(current, cap);
    }
    return { deadline, ceilings, sums, budgets: this.budgets, workloads: this.workloads };
  }

  private scaleOf(measure: Measure): Scale {
    const scale = this.scales.get(measure) ?? scaleOf(this.task, measure);
    this.scales.set(measure, scale);
    return scale;
  }
}

function scaleOf(task: Task, measure: Measure): Scale {
  const { ranking, judge } = task.problem;
  const share = (operator: Operator): number => shareOf(operator, measure, ranking);
  const weights = weigh(task, share);
  if (measure === "weighted") return { weights, most: Infinity, grain: 0 };
  const shares = task.actions.map(({ operator }) => share(operator));
  if (isSetByWorstStep(measure)) return { weights, most: shares.reduce((a, b) => Math.max(a, b)), grain: 0 };
  const hasOtherParts =
    (measure === "soft" && judge) || (measure === "latency" && task.actions.some(({ operator }) => operator.opensAt));
  return { weights, most: shares.reduce((a, b) => a + b), grain: hasOtherParts ? 0 : grainOf(shares) };
}
