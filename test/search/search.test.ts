import { describe, expect, it } from "vitest";
import { createBudget } from "../../src/planner/search/budget.js";
import { figuresOf } from "../../src/planner/search/figures.js";
import type { Operator, Problem } from "../../src/planner/search/problem.js";
import { compareFigures, rankingFor } from "../../src/planner/search/ranking.js";
import { search } from "../../src/planner/search/search.js";
import { operator, problem, solve } from "./support/problems.js";
import { assertValid } from "./support/validity.js";

const times = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => make(index));

function planOf(subject: Problem): number[] | undefined {
  const { best, complete } = solve(subject);
  expect(complete).toBe(true);
  if (best) assertValid(subject, best);
  return best?.steps.map((step) => step.operator);
}

/** Each link can be taken slowly and cheaply, or quickly at a price. */
function tradeOffChain(links: number, fields: Partial<Problem> = {}): Problem {
  const ways = times(links, (link) => [
    { needs: [link], provides: [link + 1], latency: 2, cost: 1 },
    { needs: [link], provides: [link + 1], latency: 1, cost: 2 },
  ]);
  return problem(ways.flat(), { given: [0], goal: [links], ...fields });
}

describe("ranking", () => {
  const figures = (...steps: Partial<Operator>[]) => figuresOf(steps.map(operator), 1);

  it("takes float noise for a tie", () => {
    expect(
      compareFigures(figures({ cost: 0.1 }, { cost: 0.2 }), figures({ cost: 0.3 }, {}), rankingFor("MINIMIZE_COST")),
    ).toBe(0);
  });

  it("puts one critical step behind any number of high ones, unless cost comes first", () => {
    const critical = figures({ risk: 3 });
    const high = figures(...times(20, () => ({ risk: 2, cost: 1 })));
    expect(compareFigures(high, critical, rankingFor("COMPLETE_TASK"))).toBeLessThan(0);
    expect(compareFigures(high, critical, rankingFor("MINIMIZE_COST"))).toBeGreaterThan(0);
  });
});

describe("choosing steps", () => {
  it("keeps a redundant provider only where it makes the plan faster", () => {
    const operators = [
      { provides: [0, 1], latency: 10 },
      { provides: [0], cost: 1 },
      { needs: [0], provides: [2], latency: 10 },
    ];
    expect(planOf(problem(operators, { goal: [1, 2] }))?.sort()).toEqual([0, 1, 2]);
    expect(planOf(problem(operators, { goal: [1, 2], ranking: rankingFor("MINIMIZE_COST") }))).toEqual([0, 2]);
  });

  it("never lets two steps supply each other", () => {
    const cycle = [
      { needs: [0], provides: [1] },
      { needs: [1], provides: [0] },
    ];
    expect(planOf(problem(cycle, { goal: [0, 1] }))).toBeUndefined();
    expect(planOf(problem([...cycle, { provides: [0], cost: 5 }], { goal: [0, 1] }))).toEqual([2, 0]);
  });

  it("takes the first of equal operators", () => {
    expect(
      planOf(
        problem(
          times(3, () => ({ provides: [0] })),
          { goal: [0] },
        ),
      ),
    ).toEqual([0]);
  });

  it("finds the plan that needs twenty swaps to meet both bounds, and proves that none meets tighter ones", () => {
    expect(solve(tradeOffChain(40, { maxCost: 60, maxLatency: 60 })).best?.figures).toMatchObject({
      cost: 60,
      latency: 60,
    });
    expect(planOf(tradeOffChain(40, { maxCost: 60, maxLatency: 59 }))).toBeUndefined();
  });

  it("takes a fact from a write's verifier, and reads it only once", () => {
    const operators = [{ provides: [0], write: true, verifier: 1 }, { provides: [1] }];
    expect(planOf(problem(operators, { goal: [0, 1] }))).toEqual([0, 1]);
  });

  it("never writes for the sake of the verifier's facts, or to please a constraint", () => {
    const operators = [{ provides: [0], write: true, verifier: 1 }, { provides: [1] }, { needs: [0], provides: [1] }];
    const judge = (used: readonly number[]): number => (used.includes(0) && !used.includes(2) ? 0 : 1);
    expect(planOf(problem(operators, { goal: [1], judge }))).toEqual([1]);
  });

  it("hands over a problem in which a needed fact is removed", () => {
    const operators = [
      { needs: [0], provides: [1], removes: [0] },
      { needs: [1], provides: [0] },
    ];
    const { best } = solve(problem(operators, { given: [0], goal: [0, 1] }));
    expect(best?.steps.map((step) => step.operator)).toEqual([0, 1]);
  });
});

describe("budgets", () => {
  it("tells giving up from impossible", () => {
    expect(solve(tradeOffChain(40), 10)).toEqual({ complete: false, optimal: false, lowerBound: 0 });
    expect(solve(problem([], { goal: [0] }))).toEqual({ complete: true, optimal: false, lowerBound: 0 });
  });

  it.each([3, 40, 400, 4000, 1e9])("replays a search that a clock stopped at reading %d", (ms) => {
    const subject = tradeOffChain(30, { maxCost: 45 });
    let readings = 0;
    const timed = createBudget({ clock: () => readings++, ms });
    const outcome = search(subject, timed);
    expect(readings).toBeLessThanOrEqual(ms + 1);
    expect(solve(subject, timed.effort)).toEqual(outcome);
  });
});

describe("size", () => {
  const effortOn = (subject: Problem): number => {
    const budget = createBudget({ effort: 100_000_000 });
    expect(search(subject, budget)).toMatchObject({ complete: true, optimal: true });
    return budget.effort;
  };

  it("plans a chain of 5,000 choices in linear effort", () => {
    expect(effortOn(tradeOffChain(5000)) / effortOn(tradeOffChain(500))).toBeLessThan(12);
  });

  it("looks through 100,000 operators in linear effort", () => {
    const haystack = (count: number): Problem =>
      problem(
        times(count, (index) => ({ needs: [index >> 1], provides: [index + 1] })),
        { given: [0], goal: [count] },
      );
    expect(effortOn(haystack(100_000)) / effortOn(haystack(10_000))).toBeLessThan(12);
  });
});
