import { describe, expect, test } from "vitest";
import { createBudget } from "../../../src/planner/search/budget.js";
import type { Operator, Problem, SearchOutcome, Solution } from "../../../src/planner/search/problem.js";
import { rankingFor } from "../../../src/planner/search/ranking.js";
import { searchStates } from "../../../src/planner/search/state/search.js";
import { faultsOf } from "./faults.js";
import { operator, problemOf } from "./problems.js";

const [LOCKED, OPEN, EDITED, SIGNED] = [0, 1, 2, 3];
const unlock = operator({ needs: [LOCKED], removes: [LOCKED], provides: [OPEN] });
const lock = operator({ needs: [OPEN], removes: [OPEN], provides: [LOCKED] });
const edit = operator({ needs: [OPEN], provides: [EDITED] });

function outcomeOf(problem: Problem, effort = 1_000_000): SearchOutcome {
  const outcome = searchStates(problem, createBudget({ effort }));
  if (outcome.best) expect(faultsOf(problem, outcome.best)).toEqual([]);
  return outcome;
}

function proven(operators: Operator[], fields: Partial<Problem>): Solution {
  const { best, complete } = outcomeOf(problemOf(operators, fields));
  expect(complete).toBe(true);
  return best as Solution;
}

function timetable({ steps }: Solution): string[] {
  return steps.map(({ operator, start }) => `${operator}@${start}`).sort();
}

function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

describe("order", () => {
  test("a step that removes a fact waits for those that need it, which run side by side", () => {
    const sign = operator({ needs: [OPEN], provides: [SIGNED], latency: 300 });
    const plan = proven([unlock, lock, edit, sign], { given: [LOCKED], goal: [LOCKED, EDITED, SIGNED] });
    expect(timetable(plan)).toEqual(["0@0", "1@400", "2@100", "3@100"]);
    expect(plan.steps[plan.goalSuppliers[0] as number]?.operator).toBe(1);
  });

  test("an operator is used again, and each consumer has its own supplier", () => {
    const spend = (fact: number): Operator => operator({ needs: [0], removes: [0], provides: [fact] });
    const plan = proven([operator({ provides: [0] }), spend(1), spend(2)], { goal: [1, 2] });
    expect(plan.steps.map((step) => step.suppliers)).toEqual([[], [0], [], [2]]);
    expect(plan.figures.latency).toBe(400);
  });

  test("an effect that nothing uses forces no order", () => {
    const first = operator({ needs: [0], removes: [0], provides: [1] });
    const second = operator({ provides: [0, 2] });
    expect(timetable(proven([first, second], { given: [0], goal: [1, 2] }))).toEqual(["0@0", "1@0"]);
  });

  test("a verifier sees its write's facts before they are removed", () => {
    const operators = [{ ...unlock, write: true, verifier: 3 }, lock, edit, operator({ latency: 500 })];
    const plan = proven(operators, { given: [LOCKED], goal: [LOCKED, EDITED] });
    expect(timetable(plan)).toEqual(["0@0", "1@600", "2@100", "3@100"]);
  });

  test("a mandatory read precedes the writes that it does not depend on", () => {
    const operators = [{ ...unlock, write: true }, { ...lock, write: true }, edit, operator({ needs: [EDITED] })];
    const plan = proven(operators, { given: [LOCKED], goal: [LOCKED], mandatory: [[3]] });
    expect(timetable(plan)).toEqual(["0@0", "1@300", "2@100", "3@200"]);
  });

  test("a mandatory read that is also a verifier runs both before and after the write", () => {
    const operators = [{ ...unlock, write: true, verifier: 1, after: [1] }, operator({})];
    const plan = proven(operators, { given: [LOCKED], goal: [OPEN], mandatory: [[1]] });
    expect(timetable(plan)).toEqual(["0@100", "1@0", "1@200"]);
  });

  test("a whole-plan constraint can bring in a step that the goal does not need", () => {
    const judge = (used: readonly number[]): number => (used.includes(2) ? 0 : Infinity);
    const plan = proven([unlock, lock, edit], { given: [LOCKED], goal: [OPEN], judge });
    expect(timetable(plan)).toEqual(["0@0", "2@100"]);
  });
});

describe("proofs", { timeout: 30_000 }, () => {
  test("facts that never hold together are impossible, however many states there are", () => {
    const switches = range(40).flatMap((index) => {
      const [off, on] = [2 + 2 * index, 3 + 2 * index];
      const turn = (from: number, to: number): Operator => operator({ needs: [from], removes: [from], provides: [to] });
      return [turn(off, on), turn(on, off), { ...unlock, needs: [LOCKED, on] }];
    });
    const given = [LOCKED, ...range(40).map((index) => 2 + 2 * index)];
    const outcome = outcomeOf(problemOf([lock, ...switches], { given, goal: [LOCKED, OPEN] }), 10_000);
    expect(outcome).toEqual({ complete: true, optimal: true, lowerBound: Infinity });
  });

  test("a search with no budget gives up, and does not say impossible", () => {
    const outcome = outcomeOf(problemOf([unlock], { given: [LOCKED], goal: [OPEN] }), 0);
    expect(outcome).toEqual({ complete: false, optimal: false, lowerBound: 0 });
  });

  test("many independent reads do not multiply the work", () => {
    const reads = range(24).flatMap((index) => [
      operator({ provides: [4 + index], latency: 20 + index, cost: 2 }),
      operator({ provides: [4 + index], latency: 150, cost: 1 }),
    ]);
    const operators = [unlock, lock, { ...edit, needs: [OPEN, ...range(24).map((index) => 4 + index)] }, ...reads];
    const { best, optimal } = outcomeOf(problemOf(operators, { given: [LOCKED], goal: [LOCKED, EDITED] }));
    expect([optimal, best?.figures.latency]).toEqual([true, 300]);
  });

  test("the latency of ten records that are each unlocked, edited and locked is proven", () => {
    const shifted = (step: Operator, record: number): Operator => {
      const move = (facts: readonly number[]): number[] => facts.map((fact) => fact + 3 * record);
      const { needs, provides, removes } = step;
      return operator({ needs: move(needs), provides: move(provides), removes: move(removes), latency: 100 + record });
    };
    const operators = range(10).flatMap((record) => [unlock, lock, edit].map((step) => shifted(step, record)));
    const given = range(10).map((record) => LOCKED + 3 * record);
    const goal = given.flatMap((locked) => [locked, locked + EDITED]);
    expect(outcomeOf(problemOf(operators, { given, goal }), 20_000)).toMatchObject({ optimal: true, lowerBound: 327 });
  });

  test("a plan of thousands of steps needs no deep stack", () => {
    const chain = range(5000).map((fact) => operator({ needs: [fact], removes: [fact], provides: [fact + 1] }));
    const problem = problemOf(chain, { given: [0], goal: [5000], ranking: rankingFor("MINIMIZE_LATENCY") });
    const { best, optimal } = searchStates(problem, createBudget({ effort: 1_000_000 }));
    expect([optimal, best?.figures.latency]).toEqual([true, 500_000]);
  });
});
