export const INTERVALS = ["hour", "day", "week", "month"] as const;
export type Interval = (typeof INTERVALS)[number];

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
const WEEK_MS = 7 * DAY_MS;
/** 1 January 1970 was three days after a Monday. */
const EPOCH_WEEKDAY_MS = 3 * DAY_MS;

function roundDown(time: number, unit: number): number {
  return Math.floor(time / unit) * unit;
}

/** When the interval that holds `time` began, in UTC. A week begins on Monday. */
export function startOfInterval(time: number, every: Interval): number {
  switch (every) {
    case "hour":
      return roundDown(time, HOUR_MS);
    case "day":
      return roundDown(time, DAY_MS);
    case "week":
      return roundDown(time + EPOCH_WEEKDAY_MS, WEEK_MS) - EPOCH_WEEKDAY_MS;
    case "month":
      return new Date(roundDown(time, DAY_MS)).setUTCDate(1);
  }
}
