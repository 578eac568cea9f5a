import type { Job } from "./project.js";

/** About 40 MB. Past it, states are no longer added, which costs time and never an answer. */
const MOST_NUMBERS = 3_000_000;
const NUMBERS_PER_KEY = 16;
const BITS = 16;

/**
 * Partial schedules whose completions have all been tried, for the cutset rule of Demeulemeester and Herroelen:
 * one that placed the same jobs, and is nowhere later, leaves nothing new to find.
 */
export class Explored {
  /** By set of placed jobs: records of a time, a count, and that many pairs of a running job's rank and its end. */
  private readonly records = new Map<number | string, number[]>();
  private readonly placed: number[];
  private stored = 0;

  constructor(private readonly jobs: readonly Job[]) {
    this.placed = new Array<number>(Math.max(2, Math.ceil(jobs.length / BITS))).fill(0);
  }

  /** Notes that a job has been placed, or taken back. */
  toggle(job: Job): void {
    const word = Math.floor(job.rank / BITS);
    this.placed[word] = (this.placed[word] as number) ^ (1 << (job.rank % BITS));
  }

  dominates(now: number): boolean {
    const records = this.records.get(this.key());
    if (!records) return false;
    for (let at = 0; at < records.length; ) {
      const next = at + 2 + 2 * (records[at + 1] as number);
      let noLater = (records[at] as number) <= now;
      for (let pair = at + 2; noLater && pair < next; pair += 2) {
        const end = records[pair + 1] as number;
        noLater = end <= now || end <= (this.jobs[records[pair] as number] as Job).end;
      }
      if (noLater) return true;
      at = next;
    }
    return false;
  }

  /** Whether an explored state had this job behind it as well, and was otherwise no later. */
  dominatesWithout(job: Job, now: number): boolean {
    job.end = now;
    this.toggle(job);
    const dominates = this.dominates(now);
    this.toggle(job);
    return dominates;
  }

  add(now: number, running: readonly Job[]): void {
    if (this.stored > MOST_NUMBERS) return;
    const key = this.key();
    let records = this.records.get(key);
    if (!records) {
      records = [];
      this.records.set(key, records);
      this.stored += NUMBERS_PER_KEY + this.placed.length;
    }
    records.push(now, running.length);
    for (const job of running) records.push(job.rank, job.end);
    this.stored += 2 + 2 * running.length;
  }

  private key(): number | string {
    if (this.placed.length > 2) return String.fromCharCode(...this.placed);
    return (this.placed[0] as number) | ((this.placed[1] as number) << BITS);
  }
}
