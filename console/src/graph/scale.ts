/** Round values from `least` or below to `most` or above, about `count` steps apart. */
export function ticksOver(least: number, most: number, count = 4): number[] {
  const rough = (most - least || Math.abs(most) || 1) / count;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 2.5, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  const first = Math.floor(least / step);
  const length = Math.max(1, Math.ceil(most / step) - first) + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/** Maps the span of the ticks on to the pixels from `start` to `end`. */
export function scaleOf(ticks: readonly number[], start: number, end: number): (value: number) => number {
  const least = ticks[0] ?? 0;
  const span = (ticks.at(-1) ?? 1) - least;
  return (value) => (span === 0 ? (start + end) / 2 : start + ((value - least) / span) * (end - start));
}
