import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Objective } from "../../../src/model/goal.js";
import { createBudget } from "../../../src/planner/search/budget.js";
import type { Problem, SearchOutcome, Solution } from "../../../src/planner/search/problem.js";
import { rankingFor } from "../../../src/planner/search/ranking.js";
import { searchStates } from "../../../src/planner/search/state/search.js";
import { sharedPath } from "../../support/shared-data.js";
import { faultsOf } from "./faults.js";
import { publishedProblem } from "./problems.js";

type Answers = Record<string, { leastCost: number; grade: "easy" | "medium" | "hard" }>;

const folder = sharedPath("data/state-change");
const answers: Answers = folder ? JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")) : {};
const tasks = Object.entries(answers).map(([file, answer]) => ({ file, ...answer }));

function load(file: string, objective: Objective): Problem {
  return publishedProblem(join(folder ?? "", file), rankingFor(objective));
}

function planWithin(problem: Problem, effort: number): SearchOutcome & { best: Solution } {
  const outcome = searchStates(problem, createBudget({ effort }));
  expect(outcome.best && faultsOf(problem, outcome.best)).toEqual([]);
  return { ...outcome, best: outcome.best as Solution };
}

describe.skipIf(!folder)("planning competition tasks", { timeout: 30_000 }, () => {
  test.each(tasks.filter(({ grade }) => grade !== "hard"))("$file is proven", ({ file, grade, leastCost }) => {
    const outcome = planWithin(load(file, "MINIMIZE_COST"), grade === "easy" ? 60_000 : 150_000);
    expect(outcome).toMatchObject({ optimal: true, lowerBound: leastCost, best: { figures: { cost: leastCost } } });
  });

  test.each(tasks.filter(({ grade }) => grade === "hard"))("$file gets an honest bound", ({ file, leastCost }) => {
    const { best, optimal, lowerBound } = planWithin(load(file, "MINIMIZE_COST"), 100_000);
    expect(lowerBound).toBeGreaterThan(leastCost / 2);
    expect(lowerBound).toBeLessThanOrEqual(leastCost);
    expect(optimal).toBe(lowerBound === best.figures.cost);
  });

  test("maxCost at the least cost is met, and one below it is impossible", () => {
    const problem = load("blocks-probblocks-8-0.json", "COMPLETE_TASK");
    expect(planWithin({ ...problem, maxCost: 18 }, 60_000).best.figures.cost).toBe(18);
    const refused = searchStates({ ...problem, maxCost: 17 }, createBudget({ effort: 1_000_000 }));
    expect([refused.best, refused.complete]).toEqual([undefined, true]);
  });

  test("a large task ranked by latency ends by itself, unproven", () => {
    const budget = createBudget({ effort: 5_000_000 });
    const { best, optimal, lowerBound } = searchStates(load("miconic-s10-0.json", "COMPLETE_TASK"), budget);
    expect(optimal).toBe(false);
    expect(lowerBound).toBeLessThan(best?.figures.latency ?? 0);
    expect(budget.effort).toBeLessThan(1_000_000);
  });

  test("the recorded effort replays a search that the clock stopped", () => {
    const problem = load("depot-p03.json", "MINIMIZE_COST");
    for (const ms of [3, 40, 150]) {
      let readings = 0;
      const timed = createBudget({ clock: () => readings++, ms });
      const outcome = searchStates(problem, timed);
      expect(searchStates(problem, createBudget({ effort: timed.effort }))).toEqual(outcome);
    }
  });
});
