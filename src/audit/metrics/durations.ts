/** In milliseconds. Percentiles are by nearest rank, to three figures. All are `null` with nothing to measure. */
export interface DurationSummary {
  count: number;
  mean: number | null;
  p50: number | null;
  p95: number | null;
  p99: number | null;
}

const FIGURES = 3;

/** It counts each rounded value that occurred, so it stays small with a million durations, and with none. */
export class Durations {
  private readonly counts = new Map<number, number>();
  private count = 0;
  private sum = 0;

  add(ms: number): void {
    if (!Number.isFinite(ms) || ms < 0) return;
    const rounded = Number(ms.toPrecision(FIGURES));
    this.counts.set(rounded, (this.counts.get(rounded) ?? 0) + 1);
    this.count += 1;
    this.sum += ms;
  }

  summary(): DurationSummary {
    const ascending = [...this.counts].sort(([a], [b]) => a - b);
    const at = (percentile: number): number | null => {
      let left = Math.ceil((this.count * percentile) / 100);
      for (const [ms, count] of ascending) {
        left -= count;
        if (left <= 0) return ms;
      }
      return null;
    };
    return { count: this.count, mean: ratio(this.sum, this.count), p50: at(50), p95: at(95), p99: at(99) };
  }
}

export function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}
