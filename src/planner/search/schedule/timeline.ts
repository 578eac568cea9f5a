import { atMost } from "../tolerance.js";
import type { Job } from "./project.js";

/** It lasts until the next one begins. */
interface Segment {
  readonly from: number;
  used: number;
  /** Held by jobs that began before `from` and end after it. */
  across: number;
  /** The most that a job of no duration takes at `from`. Nothing in conflict with it may run across. */
  instant: number;
  endOf: Job | undefined;
}

/** The use of one pool or resource over time. */
export class Timeline {
  private readonly segments: Segment[] = [{ from: 0, used: 0, across: 0, instant: 0, endOf: undefined }];
  private readonly capacity: number;
  /** The job at whose end the last `firstFit` found room, if it had to wait. */
  freedBy: Job | undefined = undefined;
  /** Segments looked at so far. */
  effort = 0;

  constructor(capacity: number) {
    this.capacity = atMost(capacity);
  }

  /** The first time at or after `from` with room for `units` throughout `duration`. */
  firstFit(from: number, duration: number, units: number): number {
    const room = this.capacity - units;
    const first = this.indexAt(from);
    let start = from;
    let index = first;
    for (; index < this.segments.length; index++) {
      const segment = this.at(index);
      if (segment.from > start && segment.from >= start + duration) break;
      if (segment.from > start && segment.across + segment.instant > room) start = segment.from;
      const held = duration === 0 && segment.from === start ? segment.across : segment.used;
      if (held <= room) continue;
      const next = this.at(index + 1);
      start = next.from;
      this.freedBy = next.endOf;
    }
    this.effort += index - first;
    return start;
  }

  book(job: Job, units: number): void {
    const first = this.splitAt(job.start);
    const last = this.splitAt(job.end);
    if (first === last) this.at(first).instant = Math.max(this.at(first).instant, units);
    else this.at(last).endOf ??= job;
    for (let index = first; index < last; index++) {
      const segment = this.at(index);
      segment.used += units;
      if (index > first) segment.across += units;
    }
    this.effort += last - first;
  }

  private at(index: number): Segment {
    return this.segments[index] as Segment;
  }

  private indexAt(time: number): number {
    let low = 0;
    let high = this.segments.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.at(middle).from <= time) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private splitAt(time: number): number {
    const index = this.indexAt(time);
    const { from, used } = this.at(index);
    if (from === time) return index;
    // Most splits fall near the end, where shifting by hand beats `splice`.
    for (let slot = this.segments.length; slot > index + 1; slot--) this.segments[slot] = this.at(slot - 1);
    this.segments[index + 1] = { from: time, used, across: used, instant: 0, endOf: undefined };
    this.effort += this.segments.length - index;
    return index + 1;
  }
}
