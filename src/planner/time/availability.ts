import { createRequire } from "node:module";
import { type Availability, WEEKDAYS } from "../../model/availability.js";
import { DAY_MS } from "../../model/interval.js";

type Hours = NonNullable<Availability["hours"]>;
type TemporalModule = typeof import("temporal-polyfill");

/** From `opens` up to, but without, `closes`. */
interface Window {
  opens: number;
  closes: number;
}

/** Two weeks, because a change of clocks can swallow one week's only window. */
const DAYS_AHEAD = 15;
/** Past this, dates cannot be represented. */
const LAST_INSTANT = 8.6e15;
const MAX_REMEMBERED_DAYS = 1024;

let temporal: TemporalModule | undefined;
const windowsByDay = new WeakMap<Hours, Map<number, Window | undefined>>();

/** The first instant at or after `from` at which something may start. Undefined if it never may again. */
export function nextOpening(availability: Availability, from: number): number | undefined {
  const earliest = Math.max(from, availability.validFrom ?? from);
  const opening = availability.hours === undefined ? earliest : nextBusinessInstant(availability.hours, earliest);
  if (opening === undefined || opening > (availability.validUntil ?? Infinity)) return undefined;
  return opening;
}

function nextBusinessInstant(hours: Hours, from: number): number | undefined {
  if (!(Math.abs(from) < LAST_INSTANT)) return undefined;
  // The local date may lag UTC's by a day, and the window of the day before it may still be open.
  const today = Math.floor(from / DAY_MS);
  for (let day = today - 2; day <= today + DAYS_AHEAD; day++) {
    const window = windowOn(hours, day);
    if (window !== undefined && from < window.closes) return Math.max(from, window.opens);
  }
  return undefined;
}

/** `day` is a local date, counted from 1970-01-01. */
function windowOn(hours: Hours, day: number): Window | undefined {
  let windows = windowsByDay.get(hours);
  if (windows === undefined || windows.size > MAX_REMEMBERED_DAYS) {
    windows = new Map();
    windowsByDay.set(hours, windows);
  }
  if (!windows.has(day)) windows.set(day, computeWindow(hours, day));
  return windows.get(day);
}

function computeWindow(hours: Hours, day: number): Window | undefined {
  const weekday = WEEKDAYS[(new Date(day * DAY_MS).getUTCDay() + 6) % 7];
  if (weekday === undefined || !hours.days.includes(weekday)) return undefined;
  const from = minutesOf(hours.from);
  const to = minutesOf(hours.to);
  const opens = instantOf(day, from, hours.timeZone);
  const closes = instantOf(to > from ? day : day + 1, to, hours.timeZone);
  return opens < closes ? { opens, closes } : undefined;
}

function minutesOf(time: string): number {
  const [hour = 0, minute = 0] = time.split(":").map(Number);
  return hour * 60 + minute;
}

/** A repeated wall-clock time means its first occurrence, and a skipped one the moment when the clocks jump. */
export function instantOf(day: number, minutes: number, timeZone: string): number {
  temporal ??= createRequire(import.meta.url)("temporal-polyfill") as TemporalModule;
  const wallClock = new temporal.Temporal.PlainDateTime(1970, 1, 1).add({ days: day, minutes });
  const zoned = wallClock.toZonedDateTime(timeZone, { disambiguation: "earlier" });
  const skipped = !zoned.toPlainDateTime().equals(wallClock);
  return ((skipped ? zoned.getTimeZoneTransition("next") : null) ?? zoned).epochMilliseconds;
}
