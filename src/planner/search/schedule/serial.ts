import type { Budget } from "../problem.js";
import type { Job, Project, Schedule } from "./project.js";
import { Timeline } from "./timeline.js";

/**
 * The serial schedule generation scheme: each job in turn starts as early as it fits. Sets `start` and `end`, and
 * returns the length, which is `Infinity` if a window closes or the budget ends. Backward, time runs from the end.
 */
export function placeInOrder(project: Project, order: readonly Job[], budget: Budget, backward = false): number {
  const timelines = project.limits.map((limit) => new Timeline(limit.capacity));
  let length = 0;
  for (const job of order) {
    let ready = 0;
    for (const other of backward ? job.successors : job.predecessors) ready = Math.max(ready, other.end);
    job.start = firstFit(job, ready, timelines, backward);
    if (job.start === Infinity) return Infinity;
    job.end = job.start + job.duration;
    length = Math.max(length, job.end);
    let effort = 2 + job.predecessors.length;
    for (const { limit, units } of job.claims) {
      const timeline = timelines[limit.index] as Timeline;
      timeline.book(job, units);
      effort += 4 + timeline.effort;
      timeline.effort = 0;
    }
    if (!budget.spend(effort)) return Infinity;
  }
  return length;
}

function firstFit(job: Job, ready: number, timelines: readonly Timeline[], ignoreWindows: boolean): number {
  job.blocker = undefined;
  let start = ready;
  for (let settled = false; !settled; ) {
    if (!ignoreWindows) start = job.opening(start);
    if (start === Infinity) break;
    settled = true;
    for (const { limit, units } of job.claims) {
      const timeline = timelines[limit.index] as Timeline;
      const fit = timeline.firstFit(start, job.duration, units);
      if (fit === start) continue;
      start = fit;
      settled = false;
      job.blocker = limit.lock ? undefined : timeline.freedBy;
    }
  }
  return start;
}

/** The jobs as last placed, earliest first. It is a topological order. */
export function byStart(jobs: readonly Job[]): Job[] {
  return jobs.toSorted((a, b) => a.start - b.start || a.end - b.end || a.rank - b.rank);
}

/** The same, for jobs that were last placed backward. */
export function turnedRound(jobs: readonly Job[]): Job[] {
  return jobs.toSorted((a, b) => b.end - a.end || b.start - a.start || a.rank - b.rank);
}

/** Forward-backward improvement: packs the schedule to the right and then to the left, which closes its gaps. */
export function justify(project: Project, order: readonly Job[], budget: Budget): Schedule {
  const length = placeInOrder(project, order, budget);
  if (length === Infinity || length <= project.criticalPath) return { order, length };
  const lastFirst = order.toSorted((a, b) => b.end - a.end || b.start - a.start || b.rank - a.rank);
  if (placeInOrder(project, lastFirst, budget, true) === Infinity) return { order, length };
  const packed = turnedRound(lastFirst);
  const packedLength = placeInOrder(project, packed, budget);
  return packedLength <= length ? { order: byStart(packed), length: packedLength } : { order, length };
}

/** The longest remaining path first. */
export function byUrgency(project: Project): Job[] {
  return project.jobs.toSorted((a, b) => b.duration + b.tail - (a.duration + a.tail) || a.rank - b.rank);
}
