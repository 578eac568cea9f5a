import { describe, expect, test } from "vitest";
import { createBudget } from "../../../src/planner/search/budget.js";
import { figuresOf } from "../../../src/planner/search/figures.js";
import type { Budget, Problem, Solution } from "../../../src/planner/search/problem.js";
import { compareFigures, headlineOf, measureOf, rankingFor } from "../../../src/planner/search/ranking.js";
import { relax, weigh } from "../../../src/planner/search/state/bounds/relaxation.js";
import { Incumbent } from "../../../src/planner/search/state/plan/incumbent.js";
import { searchStates } from "../../../src/planner/search/state/search.js";
import { CheapestSequence } from "../../../src/planner/search/state/sequence/a-star.js";
import { compile } from "../../../src/planner/search/state/task/compile.js";
import type { Task } from "../../../src/planner/search/state/task/task.js";
import { branchAndBound } from "../../../src/planner/search/state/timeline/branch-and-bound.js";
import { faultsOf } from "./faults.js";
import { exhaustiveBest, MAX_USES } from "./oracle.js";
import { Dice, operator, problemOf, randomProblem } from "./problems.js";

const MAX_STEPS = 5;
const SEEDS = Array.from({ length: Number(process.env.RUMO_TEST_SEEDS ?? 250) }, (_, index) => index + 1);
const TIME_LIMIT = 1000 * SEEDS.length;

function ample(): Budget {
  return createBudget({ effort: 2_000_000 });
}

function isWithinOracle({ steps }: Solution): boolean {
  const uses = (index: number): number => steps.filter((step) => step.operator === index).length;
  return steps.length <= MAX_STEPS && steps.every((step) => uses(step.operator) <= MAX_USES);
}

/** Where a mandatory read or a named verifier may or may not depend on a step, the search may claim no proof. */
function mayStayUnproven({ mandatory, operators }: Problem): boolean {
  const named = operators.flatMap(({ after }) => after);
  if (operators.some(({ verifier }) => verifier !== undefined && named.includes(verifier))) return true;
  return mandatory.flat().some((index) => !operators[index]?.write) && operators.some(({ write }) => write);
}

describe("on small random problems", { timeout: TIME_LIMIT }, () => {
  test("the plan is valid in any order, and as good as exhaustive search finds", () => {
    const seen = { plans: 0, repeats: 0, impossible: 0 };
    for (const seed of SEEDS) {
      const problem = randomProblem(seed);
      const { best, complete } = searchStates(problem, ample());
      const where = `seed ${seed}`;
      if (best) expect(faultsOf(problem, best), where).toEqual([]);
      expect(complete || mayStayUnproven(problem), where).toBe(true);
      if (!complete) continue;
      const expected = exhaustiveBest(problem, MAX_STEPS);
      if (!best) {
        expect(expected, where).toBeUndefined();
        seen.impossible++;
        continue;
      }
      const order = expected ? compareFigures(best.figures, expected, problem.ranking) : -1;
      expect(isWithinOracle(best) ? [0] : [0, -1], where).toContain(order);
      seen.plans++;
      if (new Set(best.steps.map((step) => step.operator)).size < best.steps.length) seen.repeats++;
    }
    for (const count of Object.values(seen)) expect(count).toBeGreaterThan(SEEDS.length / 10);
  });

  test("branch and bound needs no first plan to reach the same figures", () => {
    for (const seed of SEEDS) {
      const problem = randomProblem(seed);
      const { best, complete } = searchStates(problem, ample());
      if (!best || !complete) continue;
      const task = compile(problem, ample()) as Task;
      const incumbent = new Incumbent(problem, task, ample());
      const floor = figuresOf([], 0);
      if (branchAndBound({ problem, task, ranking: problem.ranking, floor, incumbent }, ample()).length > 0) continue;
      const figures = incumbent.best?.figures;
      expect(figures && compareFigures(figures, best.figures, problem.ranking), `seed ${seed}`).toBe(0);
    }
  });

  test("a search that is cut short claims nothing false", () => {
    for (const seed of SEEDS) {
      const problem = randomProblem(seed);
      const budget = ample();
      const whole = searchStates(problem, budget).best;
      if (!whole) continue;
      const headline = ({ figures }: Solution): number =>
        measureOf(figures, headlineOf(problem.ranking), problem.ranking);
      for (const share of [0.05, 0.3, 0.6, 0.9]) {
        const { best, optimal, lowerBound } = searchStates(problem, createBudget({ effort: share * budget.effort }));
        const where = `seed ${seed} at ${share}`;
        expect(lowerBound, where).toBeLessThanOrEqual(headline(whole) + 1e-9);
        if (best) expect(faultsOf(problem, best), where).toEqual([]);
        if (optimal) expect(best && headline(best), where).toBeCloseTo(headline(whole), 9);
      }
    }
  });

  test("A* finds the cost that a sweep of every state finds", () => {
    for (const seed of SEEDS) {
      const problem = looselyCoupled(new Dice(seed));
      const task = compile(problem, ample()) as Task;
      const prices = weigh(task, ({ source }) => source.cost);
      const search = new CheapestSequence(task, relax(task), prices);
      const found = search.run(Infinity, ample());
      const expected = leastCost(problem);
      expect(found === "none" ? Infinity : search.lowerBound, `seed ${seed}`).toBeCloseTo(expected, 9);
      expect(searchStates(problem, ample()).lowerBound, `seed ${seed}`).toBeCloseTo(expected, 9);
    }
  });
});

/** Enough operators, each touching few enough facts, for inherited landmarks and stubborn sets to matter. */
function looselyCoupled(dice: Dice): Problem {
  const facts = Array.from({ length: 11 }, (_, fact) => fact);
  const operators = Array.from({ length: 20 }, () => {
    const needs = [dice.pick(facts), ...dice.some(facts, 0.04)];
    return operator({
      needs,
      provides: [dice.pick(facts), ...dice.some(facts, 0.05)],
      removes: [...dice.some(needs, 0.5), ...dice.some(facts, 0.04)],
      cost: dice.pick([0, 0.1, 1 / 3, 1, 2, 5]),
    });
  });
  const [given, goal] = [dice.some(facts, 0.35), dice.some(facts, 0.4)];
  return problemOf(operators, { given, goal, ranking: { order: rankingFor("MINIMIZE_COST").order.slice(0, 1) } });
}

function leastCost({ operators, given, goal }: Problem): number {
  const mask = (facts: readonly number[]): number => facts.reduce((bits, fact) => bits | (1 << fact), 0);
  const costs = new Map([[mask(given), 0]]);
  let least = Infinity;
  // A state whose cost falls is moved to the end of the map, and so is visited again.
  for (const [state, spent] of costs) {
    if ((mask(goal) & ~state) === 0) least = Math.min(least, spent);
    for (const { needs, removes, provides, cost } of operators) {
      const next = (state & ~mask(removes)) | mask(provides);
      if ((mask(needs) & ~state) !== 0 || spent + cost >= (costs.get(next) ?? Infinity)) continue;
      costs.delete(next);
      costs.set(next, spent + cost);
    }
  }
  return least;
}
