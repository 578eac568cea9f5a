import { atMost } from "../tolerance.js";
import type { Job, Project } from "./project.js";

/** Shares such that the jobs running at any moment hold at most 1 in all. Longest tail first. */
export type Workload = readonly { readonly job: Job; readonly share: number }[];

/** Finding jobs that exclude each other is cubic, so larger projects do without. */
export const MOST_JOBS_FOR_PAIRS = 100;
const MOST_CLIQUES = 3;

export function poolWorkloads(project: Project): Workload[] {
  return project.limits.map(({ claims, capacity }) =>
    longestTailFirst(claims.map(({ job, units }) => ({ job, share: units / capacity }))),
  );
}

/** Sets of jobs of which no two can overlap, for their order or for their claims. */
export function cliqueWorkloads(project: Project): Workload[] {
  if (project.jobs.length > MOST_JOBS_FOR_PAIRS) return [];
  const apart = exclusions(project);
  const longestFirst = project.jobs.filter((job) => job.duration > 0).sort((a, b) => b.duration - a.duration);
  const cliques = new Map<number, Workload>();
  for (const seed of longestFirst) {
    const clique = [seed];
    for (const job of longestFirst) if (clique.every((member) => apart[member.index]?.[job.index])) clique.push(job);
    const total = clique.reduce((sum, job) => sum + job.duration, 0);
    cliques.set(total, longestTailFirst(clique.map((job) => ({ job, share: 1 }))));
  }
  const heaviest = [...cliques].sort(([a], [b]) => b - a).slice(0, MOST_CLIQUES);
  return heaviest.map(([, clique]) => clique);
}

/** No schedule is shorter: the work with the longest tails takes its time, and the shortest of those tails follows. */
export function workloadBound(workload: Workload): number {
  let bound = 0;
  let head = Infinity;
  let work = 0;
  for (const { job, share } of workload) {
    head = Math.min(head, job.head);
    work += share * job.duration;
    bound = Math.max(bound, head + work + job.tail);
  }
  return bound;
}

export function longestTailFirst(workload: Workload): Workload {
  return workload.toSorted((a, b) => b.job.tail - a.job.tail);
}

/** By job index, both ways: whether two jobs can never overlap. */
export function exclusions(project: Project): boolean[][] {
  const apart = project.jobs.map(() => project.jobs.map(() => false));
  const row = (job: Job): boolean[] => apart[job.index] as boolean[];
  const separate = (a: Job, b: Job): void => {
    row(a)[b.index] = true;
    row(b)[a.index] = true;
  };
  for (const job of project.jobs) {
    for (const predecessor of job.predecessors) {
      separate(job, predecessor);
      for (const other of project.jobs) {
        if (other.rank < predecessor.rank && row(predecessor)[other.index]) separate(job, other);
      }
    }
  }
  for (const { claims, capacity } of project.limits) {
    const room = atMost(capacity);
    for (const a of claims) for (const b of claims) if (a !== b && a.units + b.units > room) separate(a.job, b.job);
  }
  return apart;
}
