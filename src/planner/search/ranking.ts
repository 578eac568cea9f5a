import type { Objective } from "../../model/goal.js";
import type { Criterion, Figures, Ranking } from "./problem.js";
import { toleranceAt } from "./tolerance.js";

/** One number that plans are ranked by, lower being better. The criterion `risk` is three of them. */
export type Measure = Exclude<Criterion, "risk"> | "critical" | "high" | "medium";

const DEFAULT_ORDER: readonly Criterion[] = [
  "risk",
  "confidence",
  "unverified",
  "reliability",
  "soft",
  "latency",
  "cost",
  "modelCalls",
  "steps",
];

const FIRST_CRITERION: Readonly<Record<Objective, Criterion>> = {
  COMPLETE_TASK: "risk",
  MINIMIZE_LATENCY: "latency",
  MINIMIZE_COST: "cost",
  MINIMIZE_RISK: "risk",
  MAXIMIZE_CONFIDENCE: "confidence",
  BALANCED: "weighted",
};

/** A second, a unit of cost, a risk point and the whole of confidence weigh the same. */
const DEFAULT_WEIGHTS = { latency: 0.001, cost: 1, risk: 1, confidence: 1 };
const RISK_MEASURES: readonly Measure[] = ["critical", "high", "medium"];

export function rankingFor(objective: Objective, weights?: Ranking["weights"]): Ranking {
  const first = FIRST_CRITERION[objective];
  const order = [first, ...DEFAULT_ORDER.filter((criterion) => criterion !== first)];
  return first === "weighted" ? { order, weights: weights ?? DEFAULT_WEIGHTS } : { order };
}

export function weightsOf(ranking: Ranking): NonNullable<Ranking["weights"]> {
  return ranking.weights ?? DEFAULT_WEIGHTS;
}

/** Most important first. */
export function measuresOf(ranking: Ranking): Measure[] {
  const measures: Measure[] = [];
  for (const criterion of ranking.order) {
    if (criterion === "risk") measures.push(...RISK_MEASURES);
    else measures.push(criterion);
  }
  return measures;
}

/** The measure that `optimal` and `lowerBound` speak of. */
export function headlineOf(ranking: Ranking): "latency" | "cost" | "weighted" {
  return ranking.order.find((name) => name === "latency" || name === "cost" || name === "weighted") ?? "latency";
}

export function measureOf(figures: Figures, measure: Measure, ranking: Ranking): number {
  if (measure === "confidence") return 1 - figures.confidence;
  if (measure === "reliability") return figures.reliabilityBand;
  if (measure !== "weighted") return figures[measure];
  const weights = weightsOf(ranking);
  return (
    weights.latency * figures.latency +
    weights.cost * figures.cost +
    weights.risk * (figures.medium + 3 * figures.high + 9 * figures.critical) +
    weights.confidence * (1 - figures.confidence)
  );
}

/** Negative if `a` is the better plan, positive if `b` is, and 0 if they differ by no more than float noise. */
export function compareFigures(a: Figures, b: Figures, ranking: Ranking): number {
  for (const criterion of ranking.order) {
    const order = compareOn(a, b, criterion, ranking);
    if (order !== 0) return order;
  }
  return 0;
}

/** As `compareFigures`, on one criterion alone. */
export function compareOn(a: Figures, b: Figures, criterion: Criterion, ranking: Ranking): number {
  if (criterion === "risk") return Math.sign(a.critical - b.critical || a.high - b.high || a.medium - b.medium);
  const left = measureOf(a, criterion, ranking);
  const right = measureOf(b, criterion, ranking);
  if (left === right || Math.abs(left - right) <= toleranceAt(Math.min(left, right))) return 0;
  return left < right ? -1 : 1;
}
