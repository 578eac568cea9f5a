import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createBudget } from "../../src/planner/search/budget.js";
import type { Problem } from "../../src/planner/search/problem.js";
import { scheduleSteps } from "../../src/planner/search/schedule/index.js";
import { MirroredTree } from "../../src/planner/search/schedule/mirror.js";
import { packingWorkloads } from "../../src/planner/search/schedule/packing.js";
import { PrecedenceTree } from "../../src/planner/search/schedule/precedence-tree.js";
import { type Project, projectOf } from "../../src/planner/search/schedule/project.js";
import { cliqueWorkloads, poolWorkloads, workloadBound } from "../../src/planner/search/schedule/workload.js";
import { bestFigures } from "./support/exhaustive.js";
import { problem, solve } from "./support/problems.js";
import { assertValid } from "./support/validity.js";

const seed = Number(process.env.SEARCH_SEED ?? 1);
const numRuns = Number(process.env.SEARCH_RUNS ?? 100);
const unlimited = () => createBudget({ effort: Infinity });
const independent = ({ operators }: Problem) =>
  operators.map((_, operator) => ({ operator, suppliers: [], dependsOn: [] }));

describe("scheduleSteps", () => {
  const pooled = problem(
    [1, 2, 1].map((units) => ({ latency: 5, uses: [{ pool: 0, units }] })),
    { pools: [{ capacity: 2, budget: false }] },
  );

  it("puts order that only a pool asks for in waitsFor", () => {
    const solution = scheduleSteps(pooled, independent(pooled), [], unlimited());
    expect(solution?.figures.latency).toBe(10);
    expect(solution?.steps.flatMap((step) => step.dependsOn)).toEqual([]);
    if (solution) assertValid(pooled, solution);
  });

  it("puts order that a resource forces in dependsOn, and lets reads overlap", () => {
    const shared = problem(
      [false, true, false].map((write) => ({ write, latency: 5, resources: [0] })),
      {},
    );
    const solution = scheduleSteps(shared, independent(shared), [], unlimited());
    expect(solution?.figures.latency).toBe(10);
    expect(solution?.steps.flatMap((step) => step.waitsFor)).toEqual([]);
    if (solution) assertValid(shared, solution);
  });

  it("still schedules when the budget has ended", () => {
    expect(scheduleSteps(pooled, independent(pooled), [], createBudget({ effort: 0 }))?.figures.latency).toBe(10);
  });

  it.each<[string, Problem]>([
    ["a pool is too small", { ...pooled, pools: [{ capacity: 1, budget: false }] }],
    ["a budget is overspent", { ...pooled, pools: [{ capacity: 3, budget: true }] }],
    ["a window has closed", problem([{ opensAt: () => Infinity }], {})],
  ])("refuses where %s", (_, subject) => {
    expect(scheduleSteps(subject, independent(subject), [], unlimited())).toBeUndefined();
  });
});

const upTo = (max: number): fc.Arbitrary<number> => fc.noBias(fc.nat(max));
const randomWay = fc.record({
  latency: upTo(6),
  units: fc.tuple(upTo(4), upTo(4), upTo(3)),
  access: upTo(5),
  opens: upTo(30),
});

/** Job `n` provides fact `n`, in any of its ways. */
function randomProject(jobs: number, ways: number): fc.Arbitrary<Problem> {
  const job = fc.record({ after: upTo(2 * jobs), ways: fc.array(randomWay, { minLength: ways, maxLength: ways }) });
  return fc.array(job, { minLength: jobs, maxLength: jobs }).map((all) => {
    const operators = all.flatMap(({ after, ways: own }, index) =>
      own.map(({ latency, units, access, opens }) => ({
        needs: after < index ? [after] : [],
        provides: [index],
        latency,
        uses: units.map((amount, pool) => ({ pool, units: amount })),
        write: access === 0,
        resources: access < 3 ? [0] : [],
        opensAt:
          opens < 4 ? (time: number): number => (time % 8 < opens ? time - (time % 8) + opens : time) : undefined,
      })),
    );
    const pools = [5, 4, (ways > 1 ? 2 : 3) * jobs].map((capacity, pool) => ({ capacity, budget: pool === 2 }));
    return problem(operators, { goal: [...all.keys()], pools });
  });
}

describe("scheduling against exhaustive search", () => {
  // On projects this small the first guess is nearly always right, so the exact search is run by itself.
  it("prunes no shortest schedule, even when it is stopped and resumed", { timeout: 600_000 }, () => {
    const property = fc.property(randomProject(6, 1), (subject) => {
      const steps = subject.operators.map((operator) => ({ operator, dependsOn: operator.needs }));
      const project = projectOf(subject, steps) as Project;
      const workloads = [
        ...poolWorkloads(project),
        ...cliqueWorkloads(project),
        ...packingWorkloads(project, unlimited()),
      ];
      const tree = new PrecedenceTree(project, workloads, "shortest");
      while (!tree.search((tree.best?.length ?? Infinity) - 0.5, createBudget({ effort: 40 * project.size })));
      const shortest = bestFigures(subject)?.latency as number;
      expect(tree.best?.length).toBe(shortest);
      if (subject.operators.every(({ opensAt }) => !opensAt)) {
        const mirrored = new MirroredTree(project, unlimited());
        expect(mirrored.search(Infinity, unlimited())).toBe(true);
        expect(mirrored.best?.length).toBe(shortest);
      }
      for (const workload of workloads) expect(workloadBound(workload)).toBeLessThanOrEqual(shortest + 1e-9);
    });
    fc.assert(property, { seed, numRuns });
  });

  it("chooses and schedules together", { timeout: 600_000 }, () => {
    const property = fc.property(randomProject(4, 2), (subject) => {
      const { best, complete } = solve(subject);
      expect(complete).toBe(true);
      expect(best?.figures.latency).toBe(bestFigures(subject)?.latency);
      if (best) assertValid(subject, best);
    });
    fc.assert(property, { seed, numRuns: Math.ceil(numRuns / 6) });
  });
});
