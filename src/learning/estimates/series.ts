/** Declared figures stand until this many calls have been seen. */
export const LEAST_CALLS = 20;
/** Latency and cost are those of this many latest calls, which together replace the declared figures in full. */
export const WINDOW = 40;
/** Failures are rarer, so they are remembered for about this many calls. */
const FAILURE_HORIZON = 100;
const SHORTEST_PATIENCE_MS = 10 * 60_000;
const LONGEST_PATIENCE_MS = 24 * 3_600_000;

export interface Sample {
  at: number;
  ok: boolean;
  latencyMs?: number | undefined;
  cost?: number | undefined;
}

/** What is remembered of a stream of calls. It is stored as JSON. */
export interface Series {
  /** All that were ever seen, up to `WINDOW`. */
  seen: number;
  /** How many calls the figures are worth now, up to `WINDOW`. */
  weight: number;
  lastAt: number;
  /** The usual time between two calls. */
  paceMs: number;
  latencies: number[];
  costs: number[];
  attempts: number;
  failures: number;
}

export function emptySeries(): Series {
  return { seen: 0, weight: 0, lastAt: 0, paceMs: 0, latencies: [], costs: [], attempts: 0, failures: 0 };
}

/** From 1 down to 0. A series is unused after twenty of its usual gaps, and then halves in each such period. */
export function freshness({ seen, lastAt, paceMs }: Series, now: number): number {
  if (seen < LEAST_CALLS) return 1;
  const patience = Math.min(LONGEST_PATIENCE_MS, Math.max(SHORTEST_PATIENCE_MS, 20 * paceMs));
  return Math.min(1, 2 ** (1 - (now - lastAt) / patience));
}

/** What has faded stays faded: one new call must not bring the old figures back in full. */
export function addSample(series: Series, sample: Sample, fades: boolean): void {
  const kept = fades ? freshness(series, sample.at) : 1;
  series.paceMs = paceAfter(series, Math.max(0, sample.at - series.lastAt));
  series.lastAt = Math.max(series.lastAt, sample.at);
  series.seen = Math.min(WINDOW, series.seen + 1);
  series.weight = Math.min(WINDOW, series.weight * kept + 1);
  const remembered = kept * (1 - 1 / FAILURE_HORIZON);
  series.attempts = series.attempts * remembered + 1;
  series.failures = series.failures * remembered + Number(!sample.ok);
  keepLatest(series.latencies, sample.latencyMs, series.weight);
  keepLatest(series.costs, sample.cost, series.weight);
}

/** Once it is known, one long silence moves the pace only a little. */
function paceAfter({ seen, paceMs }: Series, gapMs: number): number {
  if (seen === 0) return 0;
  if (seen < LEAST_CALLS) return paceMs + (gapMs - paceMs) / seen;
  return paceMs + (Math.min(gapMs, 2 * paceMs + 1000) - paceMs) / 10;
}

function keepLatest(values: number[], value: number | undefined, count: number): void {
  if (value !== undefined) values.push(value);
  while (values.length > Math.round(count)) values.shift();
}
