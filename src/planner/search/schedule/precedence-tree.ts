import type { Budget } from "../problem.js";
import { atMost, below } from "../tolerance.js";
import { Explored } from "./explored.js";
import type { Job, Project, Schedule } from "./project.js";
import { byUrgency } from "./serial.js";
import type { Workload } from "./workload.js";

/** The search recurses once for each job. It could not finish on a project this large anyway. */
export const MOST_JOBS_FOR_TREE = 600;

interface Branch {
  readonly job: Job;
  readonly start: number;
}

/**
 * Branch and bound over the order in which jobs start. Branches are tried earliest first, and each pruning rule
 * drops a schedule only for one that is no longer and comes sooner in that order, so the rules are sound together.
 */
export class PrecedenceTree {
  best: Schedule | undefined = undefined;
  private readonly explored: Explored;
  private readonly path: Job[] = [];
  /** A topological order, which also orders branches that start together. */
  private readonly jobs: readonly Job[];
  private readonly nodeEffort: number;
  private limit = Infinity;

  constructor(
    private readonly project: Project,
    private readonly workloads: readonly Workload[],
    private readonly wanted: "shortest" | "any",
  ) {
    this.explored = new Explored(project.jobs);
    this.jobs = byUrgency(project);
    this.nodeEffort = project.size;
  }

  /**
   * Looks for a schedule within `limit`, and returns whether it finished. A later call, with a limit
   * that is no higher, skips what this one explored.
   */
  search(limit: number, budget: Budget): boolean {
    this.limit = Math.min(limit, Number.MAX_VALUE);
    for (const job of this.jobs) {
      job.placed = false;
      job.waiting = job.predecessors.length;
    }
    return this.visit(0, [], [], budget);
  }

  /** `running` is latest end first. `passed` are the sibling branches that came before this one. */
  private visit(now: number, running: readonly Job[], passed: readonly Job[], budget: Budget): boolean {
    if (this.path.length === this.jobs.length) return this.record(running[0]?.end ?? now);
    if (!budget.spend(this.nodeEffort)) return false;
    const branches = this.branchesAt(now, running);
    const next = branches?.[0]?.start ?? now;
    if (!branches || this.isOverloaded(next) || this.explored.dominates(next)) return true;
    if (branches.some(({ job }) => this.explored.dominatesWithout(job, next))) return true;
    const tried: Job[] = [];
    let firstEnd = Infinity;
    for (const { job, start } of branches) {
      // Another job would fit wholly before this one, and so before all the rest.
      if (start >= firstEnd) break;
      firstEnd = Math.min(firstEnd, start + job.duration);
      const couldHaveLed = start === now && passed.includes(job);
      if (!couldHaveLed && !this.descend(job, start, running, tried, budget)) return false;
      tried.push(job);
    }
    this.explored.add(now, running);
    return true;
  }

  private descend(job: Job, start: number, running: readonly Job[], tried: readonly Job[], budget: Budget): boolean {
    job.start = start;
    job.end = start + job.duration;
    if (job.end + job.tail > this.limit) return true;
    this.place(job, true);
    // A job that started sooner could run across an instant one, so it is not the same schedule.
    const finished = this.visit(start, withJob(running, job), job.duration > 0 ? tried : [], budget);
    this.place(job, false);
    return finished;
  }

  private place(job: Job, placed: boolean): void {
    job.placed = placed;
    this.explored.toggle(job);
    for (const successor of job.successors) successor.waiting += placed ? -1 : 1;
    if (placed) this.path.push(job);
    else this.path.pop();
  }

  /** The jobs that may come next, earliest first, or undefined if one of them can no longer end in time. */
  private branchesAt(now: number, running: readonly Job[]): Branch[] | undefined {
    const branches: Branch[] = [];
    for (const job of this.jobs) {
      if (job.placed || job.waiting > 0) continue;
      const start = earliestStart(job, now, running);
      if (start + job.duration + job.tail > this.limit) return undefined;
      let slot = branches.length;
      for (; slot > 0 && (branches[slot - 1] as Branch).start > start; slot--) {
        branches[slot] = branches[slot - 1] as Branch;
      }
      branches[slot] = { job, start };
    }
    return branches;
  }

  private isOverloaded(now: number): boolean {
    const time = this.limit - now;
    for (const workload of this.workloads) {
      let work = 0;
      for (const { job, share } of workload) {
        const left = job.placed ? job.end - now : job.duration;
        if (left <= 0) continue;
        work += share * left;
        if (work + job.tail > time) return true;
      }
    }
    return false;
  }

  private record(length: number): true {
    if (length <= this.limit) {
      this.best = { order: [...this.path], length };
      this.limit = this.wanted === "any" ? -1 : below(length, this.project.grain);
    }
    return true;
  }
}

/** Nothing placed starts after `now`, so room only grows from then on. */
function earliestStart(job: Job, now: number, running: readonly Job[]): number {
  let start = now;
  for (const predecessor of job.predecessors) if (predecessor.end > start) start = predecessor.end;
  for (const { limit, units } of job.claims) {
    let room = atMost(limit.capacity) - units;
    for (const other of running) {
      if (other.end <= start) break;
      for (const claim of other.claims) if (claim.limit === limit) room -= claim.units;
      if (room < 0) start = other.end;
    }
  }
  return job.opening(start);
}

/** The jobs that are running once `job` has started, latest end first. */
function withJob(running: readonly Job[], job: Job): Job[] {
  const result: Job[] = [];
  let pending = job.duration > 0;
  for (const other of running) {
    if (other.end <= job.start) break;
    if (pending && job.end > other.end) {
      result.push(job);
      pending = false;
    }
    result.push(other);
  }
  if (pending) result.push(job);
  return result;
}
