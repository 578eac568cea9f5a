import type { Budget } from "../problem.js";
import { atMost } from "../tolerance.js";
import type { Job, Project } from "./project.js";
import { exclusions, longestTailFirst, MOST_JOBS_FOR_PAIRS, type Workload } from "./workload.js";

/** With more, the pools are loose, and the bound would be weak anyway. */
const MOST_SETS = 20_000;
const MOST_PIVOTS_PER_JOB = 6;
const EPSILON = 1e-9;

/**
 * Shares from the dual of the linear program of Mingozzi et al.: the least time in which sets of jobs that can run
 * together cover all the work. It sees all pools and the order at once, so it is far tighter than any one pool.
 */
export function packingWorkloads(project: Project, budget: Budget): Workload[] {
  if (project.jobs.length > MOST_JOBS_FOR_PAIRS) return [];
  const apart = exclusions(project);
  const latestFirst = project.jobs
    .filter((job) => job.duration > 0)
    .sort((a, b) => b.head - b.tail - (a.head - a.tail));
  // Deep in the search only the later jobs are left, and they are best weighed by themselves.
  return [1, 0.75, 0.5].flatMap((part) => {
    const jobs = latestFirst.slice(0, Math.ceil(part * latestFirst.length));
    const sets = compatibleSets(project, jobs, apart, budget);
    const shares = sets && dualShares(jobs, sets, budget);
    if (!shares) return [];
    const workload = jobs.map((job, place) => ({ job, share: shares[place] as number }));
    return [longestTailFirst(workload.filter(({ share }) => share > 0))];
  });
}

/** Every set of the jobs that could run at once, as places in `jobs`. Undefined if there are too many. */
function compatibleSets(
  project: Project,
  jobs: readonly Job[],
  apart: boolean[][],
  budget: Budget,
): number[][] | undefined {
  const room = project.limits.map((limit) => atMost(limit.capacity));
  const take = (job: Job, sign: number): void => {
    for (const { limit, units } of job.claims) room[limit.index] = (room[limit.index] as number) - sign * units;
  };
  const sets: number[][] = [];
  const extend = (set: readonly number[], options: readonly number[]): boolean =>
    options.every((place, position) => {
      const job = jobs[place] as Job;
      if (job.claims.some(({ limit, units }) => units > (room[limit.index] as number))) return true;
      const larger = [...set, place];
      if (sets.push(larger) > MOST_SETS || !budget.spend(20 + 4 * options.length)) return false;
      const rest = options.slice(position + 1).filter((other) => !apart[job.index]?.[(jobs[other] as Job).index]);
      take(job, 1);
      const finished = extend(larger, rest);
      take(job, -1);
      return finished;
    });
  return extend([], [...jobs.keys()]) ? sets : undefined;
}

interface Row {
  /** Its row of the basis' inverse. */
  readonly inverse: number[];
  time: number;
}

/** Revised simplex, from each job running alone. The shares are scaled to be sound whether or not it has converged. */
function dualShares(jobs: readonly Job[], sets: readonly number[][], budget: Budget): number[] | undefined {
  const rows: Row[] = jobs.map((job) => ({ inverse: jobs.map((other) => Number(other === job)), time: job.duration }));
  for (let pivots = 0; budget.spend(3 * (sets.length + jobs.length ** 2)); pivots++) {
    const duals = jobs.map((_, place) => rows.reduce((sum, row) => sum + (row.inverse[place] as number), 0));
    const shares = duals.map((dual) => (dual > EPSILON ? dual : 0));
    let entering: readonly number[] = [];
    let heaviest = 1;
    for (const set of sets) {
      const weight = sumAt(shares, set);
      if (weight > heaviest) [entering, heaviest] = [set, weight];
    }
    if (heaviest < 1 + EPSILON || pivots > MOST_PIVOTS_PER_JOB * jobs.length)
      return shares.map((share) => share / heaviest);
    const column = entering.filter((place) => shares[place] !== 0);
    pivot(rows, column);
  }
  return undefined;
}

function pivot(rows: readonly Row[], set: readonly number[]): void {
  const rates = rows.map((row) => ({ row, rate: sumAt(row.inverse, set) }));
  const [leaving] = rates
    .filter(({ rate }) => rate > EPSILON)
    .sort((a, b) => a.row.time / a.rate - b.row.time / b.rate);
  if (!leaving) return;
  const inverse = leaving.row.inverse.map((value) => value / leaving.rate);
  const time = leaving.row.time / leaving.rate;
  for (const { row, rate } of rates) {
    const factor = row === leaving.row ? rate - 1 : rate;
    for (const [place, value] of inverse.entries())
      row.inverse[place] = (row.inverse[place] as number) - factor * value;
    row.time -= factor * time;
  }
}

function sumAt(values: readonly number[], places: readonly number[]): number {
  let sum = 0;
  for (const place of places) sum += values[place] as number;
  return sum;
}
