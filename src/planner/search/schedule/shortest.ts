import { isSpent, sliceOf } from "../budget.js";
import type { Budget } from "../problem.js";
import { below, toleranceAt } from "../tolerance.js";
import { Evolution } from "./evolution.js";
import { MirroredTree } from "./mirror.js";
import { packingWorkloads } from "./packing.js";
import { MOST_JOBS_FOR_TREE, PrecedenceTree } from "./precedence-tree.js";
import type { Project, Schedule } from "./project.js";
import { byUrgency, justify } from "./serial.js";
import { cliqueWorkloads, poolWorkloads, type Workload, workloadBound } from "./workload.js";

export interface ScheduleOutcome {
  best: Schedule | undefined;
  /** No schedule within the limit is shorter than `best`, or there is none. */
  proven: boolean;
  lowerBound: number;
}

/** In passes over the project. */
const FIRST_TURN = 2000;
const TURN_GROWTH = 1.25;
const EVOLUTION_SHARE = 0.8;

/** The shortest schedule of at most `limit`. Exact search and evolution take turns, and share their best. */
export function shortestSchedule(project: Project, limit: number, budget: Budget): ScheduleOutcome {
  const race = new Race(project, limit);
  if (project.limits.length === 0) race.offer({ order: project.jobs, length: project.criticalPath });
  if (race.proven) return race;
  const workloads = poolWorkloads(project);
  race.bound(workloads);
  if (!race.proven) race.offer(justify(project, byUrgency(project), budget));
  if (race.proven || !budget.spend(project.size * Math.min(project.jobs.length, 100))) return race;
  workloads.push(...cliqueWorkloads(project));
  race.bound(workloads);

  const tree =
    project.jobs.length <= MOST_JOBS_FOR_TREE ? new PrecedenceTree(project, workloads, "shortest") : undefined;
  const trees: (PrecedenceTree | MirroredTree)[] = tree ? [tree] : [];
  const evolution = new Evolution(project);
  const firstTurn = FIRST_TURN * project.size;
  for (let turn = firstTurn; !race.proven && !isSpent(budget); turn *= TURN_GROWTH) {
    for (const exact of trees) race.runExact(exact, sliceOf(budget, turn));
    const slice = sliceOf(budget, turn * EVOLUTION_SHARE);
    while (!race.proven && !isSpent(slice)) race.offer(evolution.improve(race.limit, slice));
    if (race.proven || turn > firstTurn || !tree || isSpent(budget)) continue;
    // The tree reads this list as it goes, so it has the dearer bounds from its next turn on.
    workloads.unshift(...packingWorkloads(project, budget));
    race.bound(workloads);
    if (project.jobs.every((job) => !job.operator.opensAt)) trees.push(new MirroredTree(project, budget));
  }
  return race;
}

/** True only if it is proven, within the budget, that no schedule is at most `limit` long. */
export function cannotEndBy(project: Project, limit: number, budget: Budget): boolean {
  const race = new Race(project, limit);
  const workloads = poolWorkloads(project);
  race.bound(workloads);
  if (race.proven || project.limits.length === 0 || project.jobs.length > MOST_JOBS_FOR_TREE) return race.proven;
  const tree = new PrecedenceTree(project, workloads, "any");
  return tree.search(limit, budget) && !tree.best;
}

class Race implements ScheduleOutcome {
  best: Schedule | undefined = undefined;
  lowerBound: number;
  proven: boolean;

  constructor(
    private readonly project: Project,
    /** The longest schedule that is still of interest. */
    public limit: number,
  ) {
    this.lowerBound = project.criticalPath;
    this.proven = this.lowerBound > limit;
  }

  offer(schedule: Schedule | undefined): void {
    if (!schedule || schedule.length === Infinity || schedule.length > this.limit) return;
    this.best = schedule;
    this.limit = below(schedule.length, this.project.grain);
    this.proven ||= this.lowerBound > this.limit;
  }

  runExact(tree: PrecedenceTree | MirroredTree, budget: Budget): void {
    if (this.proven) return;
    const finished = tree.search(this.limit, budget);
    this.offer(tree.best);
    this.proven ||= finished;
  }

  bound(workloads: readonly Workload[]): void {
    const { grain } = this.project;
    for (const workload of workloads) {
      const bound = workloadBound(workload);
      const rounded = grain > 0 ? Math.ceil((bound - toleranceAt(bound)) / grain) * grain : bound;
      this.lowerBound = Math.max(this.lowerBound, rounded);
    }
    this.proven ||= this.lowerBound > this.limit;
  }
}
