import { DAY_MS, startOfInterval } from "../../model/interval.js";
import type { TotalWindow } from "../../model/total.js";
import { instantOf } from "./availability.js";

/** From `from` up to, but without, `until`. */
interface Span {
  from: number;
  until: number;
}

const MOST_DAYS = { day: 1, week: 7, month: 31 };

/** By period and time zone. Nearly every question is about the present one. */
const latest = new Map<string, Span>();

/** The earliest time of a write that counts at `now`. */
export function windowStart({ withinMs, period, timeZone }: TotalWindow, now: number): number {
  if (period !== undefined) return periodAround(period, timeZone, now).from;
  return withinMs === undefined ? 0 : now - withinMs + 1;
}

/** When a write made `at` that time stops counting. */
export function windowEnd({ withinMs, period, timeZone }: TotalWindow, at: number): number {
  return period === undefined ? at + (withinMs ?? Number.POSITIVE_INFINITY) : periodAround(period, timeZone, at).until;
}

function periodAround(period: NonNullable<TotalWindow["period"]>, timeZone: string | undefined, at: number): Span {
  const key = `${period} ${timeZone}`;
  const known = latest.get(key);
  if (known !== undefined && known.from <= at && at < known.until) return known;

  const startOf = (day: number): number => (timeZone === undefined ? day * DAY_MS : instantOf(day, 0, timeZone));
  // The local date is within a day of UTC's.
  let day = Math.floor(at / DAY_MS) + 1;
  while (startOf(day) > at) day--;
  const firstDayOf = (within: number): number => startOfInterval(within * DAY_MS, period) / DAY_MS;
  const first = firstDayOf(day);
  const span = { from: startOf(first), until: startOf(firstDayOf(first + MOST_DAYS[period])) };
  latest.set(key, span);
  return span;
}
