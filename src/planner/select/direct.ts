import type { Problem, SearchOutcome, Solution, SolutionStep } from "../search/problem.js";
import { headlineOf, measureOf } from "../search/ranking.js";

/** The answer without a search, where the goal already holds or one plain step is all that could reach it. */
export function solveDirectly(problem: Problem, isReplan: boolean): SearchOutcome | undefined {
  const given = new Set(problem.given);
  const holds = problem.mandatory.length === 0 && problem.goal.every((fact) => given.has(fact));
  const best = holds ? emptySolution(problem) : oneStepSolution(problem, given);
  if (best === undefined) return undefined;
  // A run that has reached its goal is past judging. A new plan is judged, even one with no steps.
  if (!isReplan && problem.judge?.([], best.figures) === Infinity) return undefined;
  const lowerBound = measureOf(best.figures, headlineOf(problem.ranking), problem.ranking);
  return { best, complete: true, optimal: true, lowerBound };
}

function emptySolution({ goal }: Problem): Solution {
  const counts = { critical: 0, high: 0, medium: 0, unverified: 0, reliabilityBand: 0, modelCalls: 0, steps: 0 };
  const figures = { ...counts, confidence: 1, soft: 0, latency: 0, work: 0, cost: 0 };
  return { steps: [], goalSuppliers: goal.map(() => -1), figures };
}

function oneStepSolution(problem: Problem, given: ReadonlySet<number>): Solution | undefined {
  const [operator, other] = problem.operators;
  if (operator === undefined || other !== undefined || problem.judge !== undefined) return undefined;
  const { needs, provides, removes, uses, opensAt, latency, cost, risk, reliability } = operator;
  const isPlain = removes.length === 0 && uses.length === 0 && opensAt === undefined && problem.mandatory.length === 0;
  const reachesGoal =
    needs.every((fact) => given.has(fact)) && problem.goal.every((fact) => given.has(fact) || provides.includes(fact));
  if (!isPlain || !reachesGoal || latency > problem.maxLatency || cost > problem.maxCost) return undefined;
  const step: SolutionStep = { operator: 0, start: 0, suppliers: needs.map(() => -1), dependsOn: [], waitsFor: [] };
  return {
    steps: [step],
    goalSuppliers: problem.goal.map((fact) => (given.has(fact) ? -1 : 0)),
    figures: {
      critical: Number(risk === 3),
      high: Number(risk === 2),
      medium: Number(risk === 1),
      confidence: operator.confidence,
      unverified: Number(operator.unverified),
      reliabilityBand: Number(reliability < 0.99) + Number(reliability < 0.9),
      soft: operator.penalty,
      latency,
      work: latency,
      cost,
      modelCalls: operator.modelCalls,
      steps: 1,
    },
  };
}
