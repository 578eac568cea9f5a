import type { Weights } from "../../model/goal.js";
import type { Operator, Ranking } from "../search/problem.js";
import { rankingFor } from "../search/ranking.js";
import type { Situation } from "../situation.js";

const EVEN_WEIGHTS: Weights = { latency: 1, cost: 1, risk: 1, confidence: 1 };
/** One `HIGH` step. */
const RISK_POINTS_PER_UNIT = 3;
const CONFIDENCE_PER_UNIT = 0.1;

/**
 * Under `BALANCED`, equal weights make these equally bad: the latency of an average step, the cost of an
 * average step, one `HIGH` step, and 0.1 of confidence. So weights do not turn on the catalog's units.
 */
export function rankingOf({ objective, weights = EVEN_WEIGHTS }: Situation, operators: readonly Operator[]): Ranking {
  if (objective !== "BALANCED") return rankingFor(objective);
  return rankingFor(objective, {
    latency: (weights.latency ?? 0) / meanOfPositive(operators.map(({ latency }) => latency)),
    cost: (weights.cost ?? 0) / meanOfPositive(operators.map(({ cost }) => cost)),
    risk: (weights.risk ?? 0) / RISK_POINTS_PER_UNIT,
    confidence: (weights.confidence ?? 0) / CONFIDENCE_PER_UNIT,
  });
}

function meanOfPositive(figures: readonly number[]): number {
  const positive = figures.filter((figure) => figure > 0);
  return positive.length === 0 ? 1 : positive.reduce((sum, figure) => sum + figure, 0) / positive.length;
}
