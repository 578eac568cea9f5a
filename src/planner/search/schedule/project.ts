import type { Operator, Problem } from "../problem.js";
import { atMost, grainOf } from "../tolerance.js";

/** A concurrency pool, or a resource seen as a pool of which a write takes all and a read takes one unit. */
export interface Limit {
  index: number;
  readonly capacity: number;
  readonly lock: boolean;
  readonly claims: Claim[];
}

export interface Claim {
  readonly job: Job;
  readonly limit: Limit;
  readonly units: number;
}

export class Job {
  readonly predecessors: Job[] = [];
  readonly successors: Job[] = [];
  readonly claims: Claim[] = [];
  readonly duration: number;
  /** Its place in a topological order. */
  rank = 0;
  /** Its earliest start, and the longest path after its end, by dependencies alone. */
  head = 0;
  tail = 0;
  // Working state of whichever method is placing the jobs.
  start = 0;
  end = 0;
  waiting = 0;
  placed = false;
  /** The job whose end gave it room in a pool. */
  blocker: Job | undefined = undefined;

  constructor(
    /** Its step. */
    readonly index: number,
    readonly operator: Operator,
  ) {
    this.duration = operator.latency;
  }

  opening(time: number): number {
    return this.operator.opensAt && time < Infinity ? this.operator.opensAt(time) : time;
  }
}

/** A fixed DAG of steps, to be given start times. */
export interface Project {
  readonly pools: Problem["pools"];
  /** In topological order. */
  readonly jobs: readonly Job[];
  /** Only those that could be exceeded. */
  readonly limits: readonly Limit[];
  /** Every start and end is a multiple of this, unless it is 0. */
  readonly grain: number;
  readonly criticalPath: number;
  /** Jobs, dependencies and claims: the effort of one pass. */
  readonly size: number;
}

/** An order in which to place the jobs, each as early as it fits, and the latency that results. */
export interface Schedule {
  readonly order: readonly Job[];
  readonly length: number;
}

/** Undefined if no schedule can exist: a cycle, a pool that is too small, or a window that has closed. */
export function projectOf(
  problem: Pick<Problem, "pools">,
  steps: readonly { operator: Operator; dependsOn: readonly number[] }[],
): Project | undefined {
  const all = steps.map((step, index) => new Job(index, step.operator));
  let size = all.length;
  for (const job of all) {
    for (const index of steps[job.index]?.dependsOn ?? []) {
      const predecessor = all[index];
      if (!predecessor) return undefined;
      job.predecessors.push(predecessor);
      predecessor.successors.push(job);
    }
    size += job.predecessors.length + job.operator.uses.length + job.operator.resources.length;
  }
  const jobs = topologicalOrder(all);
  const pools = poolsOf(problem, jobs);
  const criticalPath = measurePaths(jobs);
  if (jobs.length < all.length || !pools || criticalPath === Infinity) return undefined;
  const limits = [...pools, ...locksOf(jobs)].filter(canBeExceeded);
  for (const [index, limit] of limits.entries()) {
    limit.index = index;
    for (const claim of limit.claims) claim.job.claims.push(claim);
  }
  const grain = jobs.some((job) => job.operator.opensAt) ? 0 : grainOf(jobs.map((job) => job.duration));
  return { pools: problem.pools, jobs, limits, grain, criticalPath, size };
}

/** The project with every dependency reversed. A job's `index` there is its `rank` here. */
export function mirrorOf(project: Project): Project {
  const steps = project.jobs.map(({ operator, successors }) => ({
    operator,
    dependsOn: successors.map(({ rank }) => rank),
  }));
  return projectOf(project, steps) as Project;
}

function topologicalOrder(jobs: readonly Job[]): Job[] {
  for (const job of jobs) job.waiting = job.predecessors.length;
  const order = jobs.filter((job) => job.waiting === 0);
  let rank = 0;
  for (const job of order) {
    job.rank = rank++;
    for (const successor of job.successors) if (--successor.waiting === 0) order.push(successor);
  }
  return order;
}

function measurePaths(jobs: readonly Job[]): number {
  let longest = 0;
  for (const job of jobs) {
    job.head = job.opening(job.head);
    const end = job.head + job.duration;
    for (const successor of job.successors) successor.head = Math.max(successor.head, end);
    longest = Math.max(longest, end);
  }
  for (const job of jobs.toReversed()) {
    for (const successor of job.successors) job.tail = Math.max(job.tail, successor.duration + successor.tail);
  }
  return longest;
}

function poolsOf(problem: Pick<Problem, "pools">, jobs: readonly Job[]): Limit[] | undefined {
  const limits = new Map<number, Limit>();
  const spent = new Map<number, number>();
  for (const job of jobs) {
    for (const { pool, units } of job.operator.uses) {
      const { capacity, budget } = problem.pools[pool] ?? { capacity: 0, budget: false };
      const taken = units + (spent.get(pool) ?? 0);
      if (taken > atMost(capacity)) return undefined;
      if (budget) spent.set(pool, taken);
      if (budget || units === 0 || job.duration === 0) continue;
      const limit = limits.get(pool) ?? { index: 0, capacity, lock: false, claims: [] };
      limits.set(pool, limit);
      limit.claims.push({ job, limit, units });
    }
  }
  return [...limits.values()];
}

function locksOf(jobs: readonly Job[]): Iterable<Limit> {
  const locks = new Map<number, Limit>();
  for (const job of jobs) {
    for (const resource of job.operator.resources) {
      const limit = locks.get(resource) ?? { index: 0, capacity: jobs.length, lock: true, claims: [] };
      locks.set(resource, limit);
      if (limit.claims.at(-1)?.job === job) continue;
      limit.claims.push({ job, limit, units: job.operator.write ? limit.capacity : 1 });
    }
  }
  return locks.values();
}

function canBeExceeded(limit: Limit): boolean {
  return limit.claims.reduce((sum, claim) => sum + claim.units, 0) > atMost(limit.capacity);
}
