import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { headlineOf, measureOf } from "../../src/planner/search/ranking.js";
import { bestFigures, keyOf } from "./support/exhaustive.js";
import { solve } from "./support/problems.js";
import { type Feature, randomProblem } from "./support/random-problem.js";
import { assertValid } from "./support/validity.js";

const seed = Number(process.env.SEARCH_SEED ?? 1);
const numRuns = Number(process.env.SEARCH_RUNS ?? 200);

const KINDS: [name: string, operators: number, features: Feature[]][] = [
  ["cycles and zero costs", 6, []],
  ["every figure", 6, ["quality"]],
  ["bounds", 7, ["bounds", "budgets"]],
  ["whole-plan constraints", 6, ["judge"]],
  ["pools", 5, ["pools"]],
  ["resources and windows", 6, ["resources", "windows"]],
  ["verifiers", 5, ["verifiers", "after"]],
  ["mandatory steps", 6, ["mandatory"]],
];

describe("the search against exhaustive search", () => {
  it.each(KINDS)("finds the best plan, with %s", { timeout: 600_000 }, (_, count, features) => {
    let planned = 0;
    const property = fc.property(randomProblem(count, features), fc.nat(6000), (problem, effort) => {
      const expected = bestFigures(problem);
      const outcome = solve(problem);
      expect(outcome.complete).toBe(true);
      if (outcome.best) assertValid(problem, outcome.best);
      expect(outcome.best && keyOf(problem, outcome.best.figures)).toEqual(expected && keyOf(problem, expected));
      if (!expected) return;
      planned++;

      const early = solve(problem, effort);
      const headline = headlineOf(problem.ranking);
      const least = measureOf(expected, headline, problem.ranking);
      expect(early.lowerBound).toBeLessThanOrEqual(least + 1e-9);
      if (early.best) assertValid(problem, early.best);
      if (early.optimal) expect(early.lowerBound).toBeCloseTo(least, 9);
      if (early.complete) expect(early.best && keyOf(problem, early.best.figures)).toEqual(keyOf(problem, expected));
    });
    fc.assert(property, { seed, numRuns });
    expect(planned).toBeGreaterThan(numRuns / 5);
  });
});
