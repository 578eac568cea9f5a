import { isSpent, UNLIMITED } from "../budget.js";
import { operatorAt } from "../figures.js";
import type { Budget, Problem, Solution } from "../problem.js";
import { projectOf } from "./project.js";
import { byUrgency, placeInOrder } from "./serial.js";
import { shortestSchedule } from "./shortest.js";
import { solutionOf, type UnscheduledStep } from "./solution.js";

/*
 * Resource-constrained project scheduling (RCPSP): given fixed steps (jobs) and their dependencies, find the start
 * times with the least length (makespan). Jobs share pools of limited capacity, a write excludes all other jobs on its
 * resources, and a job with a window may start only while that is open.
 *
 * A schedule is kept as an order of jobs, each placed as early as it fits. `shortestSchedule` starts with the longest
 * remaining path first, and closes gaps by forward-backward improvement. Then a genetic algorithm and an exact branch
 * and bound over start orders (the precedence tree) take growing turns, and share the length to beat.
 *
 * Invariants:
 * 1. Every schedule returned keeps the dependencies, pools, resources and windows. A job is never interrupted.
 * 2. The lower bounds never overestimate. The critical path ignores sharing. A workload gives jobs shares such that
 *    those running together hold at most 1, so no schedule is shorter than the sum of share times duration.
 * 3. The tree prunes a partial schedule only if it cannot beat the length, or if another that is no longer comes sooner
 *    in the tree's order. It remembers what it has explored between turns, so the length to beat must never rise.
 * 4. `proven` means that no schedule within the caller's limit is shorter than `best`, or that there is none. Only a
 *    lower bound or a finished tree proves it, and above `MOST_JOBS_FOR_TREE` jobs there is no tree.
 * 5. When the budget runs out, the best schedule so far stands. If there is none, `scheduleSteps` still makes one plain
 *    pass. That can miss a window which another order would meet, so its `undefined` is then no proof.
 * 6. The genetic algorithm has a fixed seed, so the same jobs and effort give the same schedule.
 *
 * The caller must give a budget that ends, since an unproven search runs until it does. `opensAt` must return the
 * earliest opening at or after a time, so that being ready sooner never means starting later.
 */

/**
 * The shortest schedule found for these steps, which may come back in another order. Undefined if none is found, or
 * they overspend a budget pool. The problem's bounds and its `judge` are not applied: `admit` does that.
 */
export function scheduleSteps(
  problem: Problem,
  steps: readonly UnscheduledStep[],
  goalSuppliers: readonly number[],
  budget: Budget,
): Solution | undefined {
  const jobs = steps.map(({ operator, dependsOn }) => ({ operator: operatorAt(problem, operator), dependsOn }));
  const project = projectOf(problem, jobs);
  if (!project) return undefined;
  let { best } = shortestSchedule(project, Infinity, budget);
  if (!best && isSpent(budget)) {
    // The steps are already chosen, so one plain pass is owed even when the budget has ended.
    const order = byUrgency(project);
    best = { order, length: placeInOrder(project, order, UNLIMITED) };
  }
  return best && best.length < Infinity ? solutionOf(project, best, steps, goalSuppliers) : undefined;
}
