import type { Figures, Operator, Problem, Solution } from "./problem.js";
import { atMost } from "./tolerance.js";

export function reliabilityBand(reliability: number): number {
  if (reliability >= 0.99) return 0;
  return reliability >= 0.9 ? 1 : 2;
}

export function operatorAt(problem: Problem, index: number): Operator {
  const operator = problem.operators[index];
  if (!operator) throw new RangeError(`The problem has no operator ${index}.`);
  return operator;
}

/** The figures of these steps. `soft` holds the operators' penalties alone. */
export function figuresOf(operators: readonly Operator[], latency: number): Figures {
  const figures: Figures = {
    critical: 0,
    high: 0,
    medium: 0,
    confidence: 1,
    unverified: 0,
    reliabilityBand: 0,
    soft: 0,
    latency,
    work: 0,
    cost: 0,
    modelCalls: 0,
    steps: operators.length,
  };
  for (const operator of operators) {
    if (operator.risk === 3) figures.critical++;
    if (operator.risk === 2) figures.high++;
    if (operator.risk === 1) figures.medium++;
    if (operator.unverified) figures.unverified++;
    figures.confidence = Math.min(figures.confidence, operator.confidence);
    figures.reliabilityBand = Math.max(figures.reliabilityBand, reliabilityBand(operator.reliability));
    figures.soft += operator.penalty;
    figures.work += operator.latency;
    figures.cost += operator.cost;
    figures.modelCalls += operator.modelCalls;
  }
  return figures;
}

/** The plan with its soft constraints priced in, or undefined if a bound or a hard constraint rules it out. */
export function admit(problem: Problem, solution: Solution): Solution | undefined {
  const { figures } = solution;
  if (figures.cost > atMost(problem.maxCost) || figures.latency > atMost(problem.maxLatency)) return undefined;
  if (!problem.judge) return solution;
  const operators = solution.steps.map((step) => step.operator);
  const penalty = problem.judge(operators, figures);
  return Number.isFinite(penalty) ? { ...solution, figures: { ...figures, soft: figures.soft + penalty } } : undefined;
}
