import { DAY_MS } from "../../model/interval.js";
import { BadEvent } from "./bad-event.js";

export const DATE_ORDERS = ["dmy", "mdy"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export class AmbiguousDate extends BadEvent {
  constructor(text: string) {
    super(`in "${text}" the day and the month cannot be told apart`);
  }
}

const MONTHS = [
  "jan",
  "feb|fev",
  "mar",
  "apr|abr",
  "may|mai",
  "jun",
  "jul",
  "aug|ago",
  "sep|set",
  "oct|out",
  "nov",
  "dec|dez",
];
const LONGEST_TIME = 80;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

/** Only days that every year has: `Date.parse` would roll one that does not exist into the next month. */
const PLAIN_ISO =
  /^\d{4}-(?:\d\d-(?:[01]\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)T\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)$/;
const CLOCK =
  /(?:^|[\sT,_]+)(?:(?:at|às|as) )?(\d{1,2})[:h](\d\d)(?::(\d\d)(?:[.,:](\d{1,9}))?)?\s*(?:([ap])\.? ?m\.?)?\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d{1,2}):?(\d\d)?)?(?: ?(?:UTC|\([^()]*\)))?$/i;
const YEAR_FIRST = /^(\d{4})[-/.] ?(\d{1,2})[-/.] ?(\d{1,2})$/;
const YEAR_LAST = /^(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)$/;
const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:[T _]?(\d\d)(\d\d)(\d\d)(\.\d+)?(Z|[+-]\d{2,4})?)?$/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun|seg|ter|qua|qui|sex|s[aá]b|dom)[\p{L}-]*\.?,? /iu;
const DAY_THEN_NAME = /^(\d{1,2})(?:st|nd|rd|th|º)?(?: de | of |[-/. ]*)(\p{L}{3,})(?: de |[-/., ]*)(\d{4}|\d\d)$/iu;
const NAME_THEN_DAY = /^(\p{L}{3,})[-/. ]+(\d{1,2})(?:st|nd|rd|th)?[-/, ]+(\d{4}|\d\d)$/iu;

/**
 * Epoch milliseconds, or nothing if the text is no time. A time with no zone is UTC, so that a file
 * reads the same on every machine. Throws an `AmbiguousDate` where it would have to guess.
 */
export function readTime(given: string, order?: DateOrder): number | undefined {
  if (PLAIN_ISO.test(given)) {
    const at = Date.parse(given);
    return Number.isNaN(at) ? undefined : at;
  }
  if (given.length > LONGEST_TIME) return undefined;
  const text = tidy(given);
  if (/^\d+([.,]\d+)?$/.test(text)) return timeOfNumber(Number(text.replace(",", ".")));
  const clock = CLOCK.exec(text);
  const day = dayOf(clock === null ? text : text.slice(0, clock.index), order);
  const sinceMidnight = clock === null ? 0 : timeOfDay(clock);
  return day === undefined || sinceMidnight === undefined ? undefined : day + sinceMidnight;
}

/** The order that this date proves, as `25/03/2026` does. */
export function orderShownBy(given: string): DateOrder | undefined {
  if (given.length > LONGEST_TIME) return undefined;
  const [, first, , second] = YEAR_LAST.exec(tidy(given).replace(CLOCK, "")) ?? [];
  if (first === undefined || Number(first) > 12 === Number(second) > 12) return undefined;
  const order = Number(first) > 12 ? "dmy" : "mdy";
  return readTime(given, order) === undefined ? undefined : order;
}

function tidy(given: string): string {
  const text = given.trim().replace(/\s+/g, " ");
  const [, year, month, day, hour = "00", minute = "00", second = "00", part = "", zone = ""] =
    COMPACT.exec(text) ?? [];
  return year === undefined
    ? text.replace(WEEKDAY, "")
    : `${year}-${month}-${day} ${hour}:${minute}:${second}${part}${zone}`;
}

/** Only sizes that can mean one thing: a spreadsheet's days, or seconds, milliseconds or microseconds since 1970. */
function timeOfNumber(number: number): number | undefined {
  if (number >= 20_000 && number < 80_000) return SPREADSHEET_EPOCH + Math.round(number * DAY_MS);
  if (number >= 1e8 && number < 1e10) return Math.round(number * 1000);
  if (number >= 1e11 && number < 1e13) return Math.round(number);
  return number >= 1e14 && number < 1e16 ? Math.floor(number / 1000) : undefined;
}

function timeOfDay(clock: RegExpExecArray): number | undefined {
  const [, hours, minutes, seconds = "0", fraction = "", half, sign, zoneHours = "0", zoneMinutes = "0"] = clock;
  let hour = Number(hours);
  if (hour > (half === undefined ? 23 : 12) || Number(minutes) > 59 || Number(seconds) > 60) return undefined;
  if (Number(zoneHours) > 14 || Number(zoneMinutes) > 59) return undefined;
  if (half !== undefined) hour = (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0);
  const offset = (Number(zoneHours) * 60 + Number(zoneMinutes)) * (sign === "-" ? -1 : 1);
  const ms = Number(fraction.padEnd(3, "0").slice(0, 3));
  return ((hour * 60 + Number(minutes) - offset) * 60 + Number(seconds)) * 1000 + ms;
}

function dayOf(date: string, order: DateOrder | undefined): number | undefined {
  const iso = YEAR_FIRST.exec(date);
  if (iso !== null) return midnight(iso[1], Number(iso[2]), Number(iso[3]));
  const numeric = YEAR_LAST.exec(date);
  if (numeric !== null) {
    const dayFirst = midnight(numeric[4], Number(numeric[3]), Number(numeric[1]));
    const monthFirst = midnight(numeric[4], Number(numeric[1]), Number(numeric[3]));
    if (order !== undefined) return order === "dmy" ? dayFirst : monthFirst;
    if (dayFirst === undefined || monthFirst === undefined || dayFirst === monthFirst) return dayFirst ?? monthFirst;
    throw new AmbiguousDate(date);
  }
  const named = DAY_THEN_NAME.exec(date);
  if (named !== null) return midnight(named[3], monthNamed(named[2]), Number(named[1]));
  const american = NAME_THEN_DAY.exec(date);
  return american === null ? undefined : midnight(american[3], monthNamed(american[1]), Number(american[2]));
}

function monthNamed(name = ""): number {
  const start = name.slice(0, 3).toLowerCase();
  return MONTHS.findIndex((names) => names.includes(start)) + 1;
}

function midnight(yearText: string | undefined, month: number, day: number): number | undefined {
  let year = Number(yearText);
  if (yearText?.length === 2) year += year < 70 ? 2000 : 1900;
  const time = Date.UTC(year, month - 1, day);
  const exists = year >= 100 && month >= 1 && month <= 12 && day >= 1 && time < Date.UTC(year, month, 1);
  return exists ? time : undefined;
}
