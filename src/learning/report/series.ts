import { DAY_MS, HOUR_MS, type Interval, startOfInterval } from "../../model/interval.js";
import { type CapabilityFigures, capabilityFiguresOf, type Figures, figuresOf } from "./figures.js";
import { type Dimension, type PackedTotals, Tally } from "./totals.js";

/** `start` is ISO 8601. In a capability's series, a point has that capability's figures too. */
export type SeriesPoint = { start: string } & Figures & Partial<CapabilityFigures>;

/** One subject's figures over time, in UTC. An interval with no task has no point. */
export class Series {
  readonly pieceMs: number;
  private readonly tallies = new Map<number, Tally>();

  constructor(
    private readonly every: Interval,
    private readonly subject: { dimension: Dimension; id: string },
  ) {
    this.pieceMs = every === "hour" ? HOUR_MS : DAY_MS;
  }

  add(time: number, totals: PackedTotals): void {
    const found = totals.find(([dimension, id]) => dimension === this.subject.dimension && id === this.subject.id);
    if (found === undefined) return;
    const start = startOfInterval(time, this.every);
    const tally = this.tallies.get(start) ?? new Tally();
    this.tallies.set(start, tally);
    tally.merge(found[2]);
  }

  points(): SeriesPoint[] {
    const { dimension, id } = this.subject;
    return [...this.tallies].map(([start, tally]) => ({
      start: new Date(start).toISOString(),
      ...(dimension === "capability" ? capabilityFiguresOf(id, tally) : figuresOf(tally)),
    }));
  }
}
