import { figuresOf } from "../../figures.js";
import type { Figures, Operator, Problem } from "../../problem.js";
import { atMost } from "../../tolerance.js";
import { Exploration } from "../bounds/exploration.js";
import { LandmarkCut } from "../bounds/lm-cut.js";
import { type Relaxation, weigh } from "../bounds/relaxation.js";
import type { Action, Task } from "../task/task.js";
import { eventualFacts, type Moment } from "./moment.js";
import { joined, NO_FIGURES } from "./step-figures.js";
import { unitsOf } from "./timeline.js";

const SUMS = ["critical", "high", "medium", "unverified", "soft", "cost", "modelCalls", "steps"] as const;
/** Asking a window for its next opening may take calendar arithmetic. */
const EFFORT_PER_WINDOW = 8;

/** The least that the steps still to start can add. */
interface Remainder {
  figures: Figures;
  /** By pool: units of a budget, or units times latency of a concurrency pool. */
  loads: readonly number[];
}

/** Bounds each figure of every plan that continues a moment. Figures are bounded one by one, ignoring `removes`. */
export class FigureBounds {
  private effort = 0;
  private readonly exploration: Exploration;
  private readonly lmCut: LandmarkCut;
  private readonly latencies: Float64Array;
  private readonly windows: Operator["opensAt"][];
  private readonly pathEffort: number;
  /** What each action adds to a figure. A figure that is not ranked, or that nothing adds to, is absent. */
  private readonly weights = new Map<keyof Figures, Float64Array>();
  private readonly loads: Float64Array[];
  private readonly remainders = new Map<string, Remainder | undefined>();

  constructor(
    private readonly problem: Problem,
    private readonly task: Task,
    private readonly relaxation: Relaxation,
    wanted: readonly (keyof Figures)[],
  ) {
    this.exploration = new Exploration(relaxation);
    this.lmCut = new LandmarkCut(relaxation);
    this.latencies = weigh(task, (action) => action.source.latency);
    this.windows = task.actions.map((action) => action.source.opensAt);
    this.pathEffort = 2 * relaxation.passEffort + EFFORT_PER_WINDOW * this.windows.filter(Boolean).length;
    const alone = task.actions.map((action) => figuresOf([action.source], 0));
    for (const name of new Set([...wanted, "steps" as const])) {
      const weights = new Float64Array(relaxation.actionCount);
      alone.forEach((figures, index) => {
        weights[index] = name === "confidence" ? 1 - figures.confidence : figures[name];
      });
      if (weights.some((weight) => weight > 0)) this.weights.set(name, weights);
    }
    this.loads = problem.pools.map(({ budget }, pool) =>
      weigh(task, ({ source }) => unitsOf(source, pool) * (budget ? 1 : source.latency)),
    );
  }

  /** The effort spent since it was last asked. */
  takeEffort(): number {
    const { effort } = this;
    this.effort = 0;
    return effort;
  }

  /** Undefined if no plan within the problem's bounds continues the moment. */
  of(moment: Moment): Figures | undefined {
    const remainder = this.remainderFrom(eventualFacts(moment));
    if (!remainder) return undefined;
    const bound = joined(moment.figures, remainder.figures);
    bound.latency = Math.max(bound.latency, this.criticalPath(moment));
    for (const [pool, { capacity, budget }] of this.problem.pools.entries()) {
      const load = remainder.loads[pool] as number;
      if (budget && (moment.spent[pool] as number) + load > atMost(capacity)) return undefined;
      if (budget || load === 0) continue;
      const held = moment.running.map(({ action, end }) => unitsOf(action.source, pool) * (end - moment.now));
      bound.latency = Math.max(bound.latency, moment.now + held.reduce((a, b) => a + b, load) / capacity);
    }
    const late = bound.latency === Infinity || bound.latency > atMost(this.problem.maxLatency);
    return late || bound.cost > atMost(this.problem.maxCost) ? undefined : bound;
  }

  /** The earliest that each action could end, in any plan that continues the moment. */
  earliestEnds(moment: Moment): number[] {
    this.criticalPath(moment);
    const { distances } = this.exploration;
    return this.task.actions.map(({ needs, source }: Action) => {
      const ready = needs.reduce((time, fact) => Math.max(time, distances[fact] as number), moment.now);
      return ready === Infinity ? ready : (source.opensAt?.(ready) ?? ready) + source.latency;
    });
  }

  private criticalPath({ facts, now, running }: Moment): number {
    const { exploration } = this;
    this.effort += this.pathEffort;
    exploration.reset(facts, now);
    for (const { claims, end } of running) for (const fact of claims) exploration.reach(fact, end);
    return exploration.run(this.latencies, "path", this.windows);
  }

  private remainderFrom(facts: readonly number[]): Remainder | undefined {
    const key = facts.join();
    if (!this.remainders.has(key)) this.remainders.set(key, this.measure(facts));
    return this.remainders.get(key);
  }

  private measure(facts: readonly number[]): Remainder | undefined {
    const figures = { ...NO_FIGURES };
    for (const name of SUMS) {
      figures[name] = this.leastSum(facts, this.weights.get(name));
      if (figures[name] === Infinity) return undefined;
    }
    figures.confidence = 1 - this.leastWorst(facts, this.weights.get("confidence"));
    figures.reliabilityBand = this.leastWorst(facts, this.weights.get("reliabilityBand"));
    return { figures, loads: this.loads.map((weights) => this.leastSum(facts, weights)) };
  }

  private leastSum(facts: readonly number[], weights: Float64Array | undefined): number {
    if (!weights) return 0;
    this.lmCut.remaining.set(weights);
    const sum = this.lmCut.bound(facts);
    this.effort += this.lmCut.effort;
    return sum;
  }

  private leastWorst(facts: readonly number[], weights: Float64Array | undefined): number {
    if (!weights) return 0;
    this.effort += 2 * this.relaxation.passEffort;
    this.exploration.reset(facts);
    return this.exploration.run(weights, "worst");
  }
}
