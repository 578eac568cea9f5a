import { sliceOf } from "./budget.js";
import { admit } from "./figures.js";
import { searchHarmless } from "./harm/harmless.js";
import type { Budget, Problem, Search, SearchOutcome } from "./problem.js";
import { compareFigures, rankingFor } from "./ranking.js";
import { findRelevant, type Relevance } from "./reduce/relevant.js";
import { searchWithRequired } from "./required.js";
import { Incumbent } from "./select/incumbent.js";
import { selectSteps } from "./select/select.js";
import { searchStates } from "./state/search.js";

/*
 * How the searches fit together. A problem gives some facts, a goal, and operators that need, provide and remove facts.
 * A plan is a set of steps (uses of operators) with start times that reaches the goal. Plans are ranked by figures such
 * as risk, latency and cost, in order: a later figure only breaks ties. The headline figure is the first of latency,
 * cost and the weighted sum in that order. A judge is the caller's function for constraints on the whole plan.
 *
 * If no useful operator removes a needed fact, select/ chooses the steps. Otherwise their order decides what holds, and
 * state/ does. Both get start times from schedule/. Around them, harm/ repeats the search until the plan keeps the
 * rules on writes. Every search counts its work against a budget, in units of effort that do not depend on the machine.
 *
 * Invariants:
 * 1. A returned plan is valid, proven best or not: it keeps the pools, `maxCost`, `maxLatency` and the judge.
 * 2. `complete` means that no plan ranks better than `best`, or, without a `best`, that there is no plan.
 * 3. With a `best`, `optimal` promises less: no plan ranks better on the figures up to and including the headline.
 *    `lowerBound` never exceeds the headline figure of the best plan there is, and equals that of an optimal `best`.
 * 4. When the budget runs out, the result is the best plan so far. No `best` and no `complete` means "unknown".
 * 5. The search is deterministic. Only the budget reads a clock, so the same problem and effort give the same outcome.
 * 6. Figures that differ by float noise alone (see tolerance.ts) tie, so every proof holds up to that tolerance.
 *
 * The caller must guarantee that latencies, costs and penalties, the judge's included, are never negative, and that
 * `judge` and `opensAt` are pure. Proofs also assume that the judge never prefers a plan for being slower, or for
 * repeating a step.
 */

const CORNERS = ["MINIMIZE_COST", "MINIMIZE_LATENCY", "MAXIMIZE_CONFIDENCE"] as const;
const CORNER_EFFORT = 2_000_000;

/** Finds the best plan that the budget allows. `reserve` serves if the budget goes on a plan that does harm. */
export function search(problem: Problem, budget: Budget, reserve?: Budget): SearchOutcome {
  return searchHarmless(searchOnce, problem, budget, reserve);
}

/** By the method that suits the problem. */
const searchOnce: Search = (problem, budget) => {
  const relevance = findRelevant(problem, budget);
  if (!relevance) return { complete: false, optimal: false, lowerBound: 0 };
  if (problem.required?.some((group) => group.length === 0)) return { complete: true, optimal: false, lowerBound: 0 };
  if (relevance.changesState) return searchStates(problem, budget);
  if (problem.judge) return searchJudged(problem, relevance, budget);
  return selectSteps(problem, relevance, new Incumbent(problem), budget);
};

/**
 * A judge may turn on anything, which rules out the reductions. But it only ever makes a plan worse, so the best plan
 * without it is the best with it too, if it has no objection.
 */
function searchJudged(problem: Problem, relevance: Relevance, budget: Budget): SearchOutcome {
  const judged = new Incumbent(problem);
  const unjudged = { ...problem, judge: undefined };
  const first = selectSteps(unjudged, relevance, new Incumbent(unjudged, judged), budget);
  if (!first.best) return first;
  const admitted = admit(problem, first.best);
  if (admitted && compareFigures(admitted.figures, first.best.figures, problem.ranking) === 0) {
    return { ...first, best: admitted };
  }
  const proven = searchWithRequired(problem, relevance, judged, budget);
  if (proven) return proven;
  // Most constraints cap a figure, so the plans that are best on one figure are the likeliest to pass.
  for (const objective of CORNERS) {
    const corner = { ...unjudged, ranking: rankingFor(objective) };
    selectSteps(corner, relevance, new Incumbent(corner, judged), sliceOf(budget, CORNER_EFFORT));
  }
  return selectSteps(problem, relevance, judged, budget);
}
