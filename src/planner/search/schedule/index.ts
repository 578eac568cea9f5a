import { isSpent, UNLIMITED } from "../budget.js";
import { operatorAt } from "../figures.js";
import type { Budget, Problem, Solution } from "../problem.js";
import { projectOf } from "./project.js";
import { byUrgency, placeInOrder } from "./serial.js";
import { shortestSchedule } from "./shortest.js";
import { solutionOf, type UnscheduledStep } from "./solution.js";

/**
 * Gives a fixed DAG its shortest schedule under pools, resource conflicts and windows, or the best found within the
 * budget. Undefined if it cannot be scheduled, or overspends a budget pool. The steps may come back in another order.
 * The problem's bounds and its `judge` are not applied: `admit` does that.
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
