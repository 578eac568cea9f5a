import { createBudget } from "../../../src/planner/search/budget.js";
import type { Operator, Problem, SearchOutcome } from "../../../src/planner/search/problem.js";
import { rankingFor } from "../../../src/planner/search/ranking.js";
import { search } from "../../../src/planner/search/search.js";

export function operator(fields: Partial<Operator>): Operator {
  return {
    needs: [],
    provides: [],
    removes: [],
    after: [],
    write: false,
    latency: 1,
    cost: 0,
    risk: 0,
    confidence: 1,
    reliability: 1,
    unverified: false,
    penalty: 0,
    modelCalls: 0,
    uses: [],
    resources: [],
    ...fields,
  };
}

export function problem(operators: readonly Partial<Operator>[], fields: Partial<Problem>): Problem {
  const whole = operators.map(operator);
  const facts = [...whole.flatMap(({ needs, provides }) => [...needs, ...provides]), ...(fields.goal ?? [])];
  return {
    factCount: facts.reduce((most, fact) => Math.max(most, fact), 0) + 1,
    operators: whole,
    given: [],
    goal: [],
    mandatory: [],
    pools: [],
    maxCost: Infinity,
    maxLatency: Infinity,
    ranking: rankingFor("COMPLETE_TASK"),
    ...fields,
  };
}

export function solve(subject: Problem, effort = 50_000_000): SearchOutcome {
  return search(subject, createBudget({ effort }));
}
