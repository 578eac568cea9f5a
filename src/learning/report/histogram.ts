/** The count, the sum, and then each value followed by how often it occurred. */
export type PackedHistogram = number[];

export interface Latency {
  averageMs: number;
  p50Ms: number;
  p95Ms: number;
}

/** To a hundredth below 10 ms, to a millisecond below 10 s, and to four digits above. In hundredths. */
function bucketOf(ms: number): number {
  if (ms < 10) return Math.round(ms * 100);
  if (ms < 10_000) return Math.round(ms) * 100;
  const unit = 10 ** (Math.floor(Math.log10(ms)) - 3);
  return Math.round(ms / unit) * unit * 100;
}

/** Durations that can be added up across days. It holds only the values that occurred, which an HDR histogram does not. */
export class Histogram {
  private count = 0;
  private sum = 0;
  private readonly buckets = new Map<number, number>();

  add(ms: number): void {
    this.count += 1;
    this.sum += ms;
    this.addTo(bucketOf(ms), 1);
  }

  merge(packed: PackedHistogram): void {
    this.count += packed[0] ?? 0;
    this.sum += packed[1] ?? 0;
    for (let index = 2; index < packed.length; index += 2) this.addTo(packed[index] ?? 0, packed[index + 1] ?? 0);
  }

  pack(): PackedHistogram {
    const packed = [this.count, this.sum];
    for (const [bucket, count] of this.buckets) packed.push(bucket, count);
    return packed;
  }

  /** Percentiles are by nearest rank. Nothing, if nothing was timed. */
  latency(): Latency | undefined {
    if (this.count === 0) return undefined;
    const sorted = Float64Array.from(this.buckets.keys()).sort();
    const percentile = (percent: number): number => {
      let left = Math.ceil((this.count * percent) / 100);
      const bucket = sorted.find((each) => {
        left -= this.buckets.get(each) ?? 0;
        return left <= 0;
      });
      return (bucket ?? 0) / 100;
    };
    return { averageMs: this.sum / this.count, p50Ms: percentile(50), p95Ms: percentile(95) };
  }

  private addTo(bucket: number, count: number): void {
    this.buckets.set(bucket, (this.buckets.get(bucket) ?? 0) + count);
  }
}
