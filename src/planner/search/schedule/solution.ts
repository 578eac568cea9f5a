import { UNLIMITED } from "../budget.js";
import { figuresOf } from "../figures.js";
import type { Solution, SolutionStep } from "../problem.js";
import type { Job, Limit, Project, Schedule } from "./project.js";
import { byStart, placeInOrder } from "./serial.js";

export type UnscheduledStep = Omit<SolutionStep, "start" | "waitsFor">;

/** Writes a schedule into its steps. They keep their order unless one would come before a step that it waits for. */
export function solutionOf(
  project: Project,
  schedule: Schedule,
  steps: readonly UnscheduledStep[],
  goalSuppliers: readonly number[],
): Solution {
  const length = placeInOrder(project, schedule.order, UNLIMITED);
  const conflicts = new Map<Job, Job[]>();
  for (const limit of project.limits) if (limit.lock) orderConflicts(limit, conflicts);
  const timed = new Array<SolutionStep>(steps.length);
  let inOrder = true;
  for (const job of project.jobs) {
    const forced = job.predecessors.concat(conflicts.get(job) ?? []);
    const ready = forced.reduce((latest, other) => Math.max(latest, other.end), 0);
    const dependsOn = ascending(forced.map((other) => other.index));
    const waitsFor = job.blocker && job.opening(ready) < job.start ? [job.blocker.index] : [];
    const { operator, suppliers, verifies } = steps[job.index] as UnscheduledStep;
    const step: SolutionStep = { operator, start: job.start, suppliers, dependsOn, waitsFor };
    if (verifies !== undefined) step.verifies = verifies;
    timed[job.index] = step;
    inOrder &&= Math.max(dependsOn.at(-1) ?? -1, waitsFor[0] ?? -1) < job.index;
  }
  const operators = project.jobs.map((job) => job.operator);
  const solution = { steps: timed, goalSuppliers, figures: figuresOf(operators, length) };
  return inOrder ? solution : reordered(solution, byStart(project.jobs));
}

/** A write follows the reads since the last write, or else that write. A read follows the last write. */
function orderConflicts(lock: Limit, conflicts: Map<Job, Job[]>): void {
  let lastWrite: Job[] = [];
  let reads: Job[] = [];
  for (const job of byStart(lock.claims.map((claim) => claim.job))) {
    const earlier = job.operator.write && reads.length > 0 ? reads : lastWrite;
    conflicts.set(job, [...(conflicts.get(job) ?? []), ...earlier]);
    if (job.operator.write) [lastWrite, reads] = [[job], []];
    else reads.push(job);
  }
}

function reordered(solution: Solution, order: readonly Job[]): Solution {
  const places = new Map(order.map((job, place) => [job.index, place]));
  const moved = (index: number): number => places.get(index) ?? -1;
  const steps = order.map((job): SolutionStep => {
    const step = solution.steps[job.index] as SolutionStep;
    return {
      ...step,
      suppliers: step.suppliers.map(moved),
      dependsOn: ascending(step.dependsOn.map(moved)),
      waitsFor: step.waitsFor.map(moved),
      ...(step.verifies === undefined ? {} : { verifies: moved(step.verifies) }),
    };
  });
  return { steps, goalSuppliers: solution.goalSuppliers.map(moved), figures: solution.figures };
}

function ascending(indices: number[]): number[] {
  if (indices.length < 2) return indices;
  return indices.sort((a, b) => a - b).filter((index, place) => index !== indices[place - 1]);
}
