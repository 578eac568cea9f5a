import { isExactNumber } from "../../model/decimal.js";
import { DAY_MS } from "../../model/interval.js";
import { Memo } from "../memo.js";
import { Unknown } from "./failure.js";
import { callLibrary } from "./library.js";
import { Duration, mismatch } from "./values.js";

const RFC_3339 = /^(\d{4}-\d\d-\d\d)(?:T(?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))?$/i;
const OFFSET = /^(?:GMT)?([+-]?)(\d\d):(\d\d)(?::(\d\d))?$/;

const durations = new Memo<Duration>(1000);
const zones = new Memo<Intl.DateTimeFormat>(1000);

export function timestampAt(ms: number): Date {
  const date = new Date(ms);
  if (Number.isNaN(date.getTime())) throw new Unknown("a timestamp is out of range");
  return date;
}

/** A time without an offset is refused, for it would mean something else on each host. */
export function parseTimestamp(text: string): Date | undefined {
  const day = RFC_3339.exec(text)?.[1];
  // `Date` takes 30 February for a day in March.
  if (day === undefined || new Date(day).toJSON()?.slice(0, 10) !== day) return undefined;
  const ms = Date.parse(text);
  return Number.isNaN(ms) ? undefined : new Date(ms);
}

export function toTimestamp(value: unknown): Date {
  if (value instanceof Date) return timestampAt(value.getTime());
  if (isExactNumber(value)) return timestampAt(Number(value) * 1000);
  if (typeof value !== "string") throw mismatch("timestamp()", value);
  const parsed = parseTimestamp(value);
  if (parsed === undefined) throw new Unknown("a string is not a timestamp such as 2030-01-31T12:00:00Z");
  return parsed;
}

export function toDuration(value: unknown): Duration {
  if (value instanceof Duration) return value;
  if (typeof value !== "string") throw mismatch("duration()", value);
  return durations.get(value) ?? durations.remember(value, parseDuration(value));
}

function parseDuration(text: string): Duration {
  const failure = "a string is not a duration such as 1h30m";
  if (!/\d/.test(text)) throw new Unknown(failure);
  const seconds = callLibrary("string(duration(text))", { text }, failure);
  return new Duration(Math.round(Number.parseFloat(String(seconds)) * 1e6) / 1e3);
}

function offsetText(at: Date, zone: string): string {
  try {
    const format =
      zones.get(zone) ??
      zones.remember(zone, new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" }));
    return format.formatToParts(at).find((part) => part.type === "timeZoneName")?.value ?? "";
  } catch {
    throw new Unknown("a time zone is not known");
  }
}

function offsetMs(at: Date, zone: string): number {
  const offset = OFFSET.exec(zone) ?? OFFSET.exec(offsetText(at, zone));
  if (offset === null) return 0;
  const [, sign, hours, minutes, seconds = "0"] = offset;
  const ms = (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * 1000;
  return sign === "-" ? -ms : ms;
}

/** A date whose UTC fields show the wall clock in a zone, so that the host's own zone plays no part. */
export function wallClock(value: unknown, zone: unknown): Date {
  if (isExactNumber(value)) throw mismatch("a timestamp accessor", value);
  const at = toTimestamp(value);
  if (zone === undefined) return at;
  if (typeof zone !== "string") throw mismatch("a time zone", zone);
  return timestampAt(at.getTime() + offsetMs(at, zone));
}

export function dayOfYear(date: Date): number {
  const newYear = new Date(date);
  newYear.setUTCMonth(0, 1);
  return (date.getTime() - newYear.getTime()) / DAY_MS;
}
