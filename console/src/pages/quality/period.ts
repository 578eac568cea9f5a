import { DAY_MS, type Interval, startOfInterval } from "../../../../src/model/interval.js";
import { language } from "../../app/preferences.js";

/** So that one busy day is drawn as a day, and not as the whole chart. */
const LEAST_INTERVALS = 7;

export const PERIOD_NAMES = ["day", "week", "month", "year"] as const;
export type PeriodName = (typeof PERIOD_NAMES)[number];

const PERIODS: Readonly<Record<PeriodName, { days: number; every: Interval }>> = {
  day: { days: 1, every: "hour" },
  week: { days: 7, every: "day" },
  month: { days: 30, every: "day" },
  year: { days: 365, every: "week" },
};

/** What to ask the service for. */
export function queryOf(period: PeriodName): { since: number; every: Interval } {
  const { days, every } = PERIODS[period];
  return { since: Date.now() - days * DAY_MS, every };
}

export interface Slot<Figures> {
  label: string;
  /** Nothing, where the series has no point. */
  figures: Figures | undefined;
}

/** Every interval from the series' first until now, since the service leaves out those in which nothing happened. */
export function slotsOf<Point extends { start: string }>(series: readonly Point[], period: PeriodName): Slot<Point>[] {
  const { every } = PERIODS[period];
  // The service cuts its days in UTC.
  const style: Intl.DateTimeFormatOptions =
    every === "hour"
      ? { weekday: "short", hour: "numeric", minute: "2-digit" }
      : { day: "numeric", month: "short", timeZone: "UTC" };
  const labels = new Intl.DateTimeFormat(language.get(), style);
  const points = new Map(series.map((point) => [Date.parse(point.start), point]));
  const earliest = Math.min(...points.keys());
  const slots: Slot<Point>[] = [];
  let start = startOfInterval(Math.max(Date.now(), ...points.keys()), every);
  while (start >= earliest || slots.length < LEAST_INTERVALS) {
    slots.push({ label: labels.format(start), figures: points.get(start) });
    start = startOfInterval(start - 1, every);
  }
  return slots.reverse();
}
