import { DAY_MS } from "../../model/interval.js";
import { BadEvent } from "./bad-event.js";
import { visibleText } from "./words.js";

export const DATE_ORDERS = ["dmy", "mdy"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export interface Instant {
  /** Whole epoch milliseconds. */
  at: number;
  /** How far into that millisecond, if at all. */
  nanos?: number;
}

/** The parts of a time of day, as they were written. */
type Clock = Partial<
  Record<"hours" | "minutes" | "seconds" | "fraction" | "half" | "sign" | "zoneHours" | "zoneMinutes", string>
>;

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
const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:[T _]?(\d\d)(\d\d)(?:(\d\d)(\.\d+)?)?(Z|[+-]\d{2,4})?)?$/;
/** A clock that has points or follows a colon: `29-12-2025:09.15`, `25/Mar/2026:14:30:00`. */
const ODD_CLOCK = /^(\d{1,4}([-/.])\w{1,3}\2\d{1,4})(?::(?=\d\d?:)|[:T ](\d\d?)\.(\d\d)(?:\.(\d\d))?(?![\d:]))/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun|seg|ter|qua|qui|sex|s[aá]b|dom)[\p{L}-]*\.?,? /iu;
const DAY_THEN_NAME = /^(\d{1,2})(?:st|nd|rd|th|º)?(?: de | of |[-/. ]*)(\p{L}{3,})(?: de |[-/., ]*)(\d{4}|\d\d)$/iu;
const NAME_THEN_DAY = /^(\p{L}{3,})[-/. ]+(\d{1,2})(?:st|nd|rd|th)?[-/, ]+(\d{4}|\d\d)$/iu;

/** The hour of the last time in UTC, with its colon, and when it began. Neighbouring events mostly share it. */
let lastHour = { text: "1970-01-01T00:", at: 0 };

/** `Date.parse` of a text that matches `PLAIN_ISO`, and several times quicker where it ends like `:30:00.000Z`. */
function parseIso(text: string): number {
  const digit = (index: number): number => text.charCodeAt(index) - 48;
  // `24:00` is a time, and `24:01` is none.
  const isUsual =
    text.length === 24 && text[23] === "Z" && digit(11) * 10 + digit(12) < 24 && digit(14) < 6 && digit(17) < 6;
  if (!isUsual) return Date.parse(text);
  const seconds = (digit(14) * 10 + digit(15)) * 60 + digit(17) * 10 + digit(18);
  const sinceHour = seconds * 1000 + digit(20) * 100 + digit(21) * 10 + digit(22);
  if (!text.startsWith(lastHour.text)) lastHour = { text: text.slice(0, 14), at: Date.parse(text) - sinceHour };
  return lastHour.at + sinceHour;
}

/**
 * Nothing if the text is no time. A time with no zone is UTC, so that a file reads the same on every
 * machine. Throws an `AmbiguousDate` where it would have to guess.
 */
export function readInstant(given: string, order?: DateOrder): Instant | undefined {
  if (PLAIN_ISO.test(given)) {
    const at = parseIso(given);
    if (Number.isNaN(at)) return undefined;
    return { at, nanos: given.length > 24 ? nanosOf(/\.\d{3}(\d+)/.exec(given)?.[1]) : undefined };
  }
  if (given.length > LONGEST_TIME) return undefined;
  const text = tidy(given);
  const number = /^(\d+)(?:[.,](\d+))?$/.exec(text);
  if (number !== null) return timeOfNumber(number[1] ?? "", number[2] ?? "");
  const clock = CLOCK.exec(text);
  const [, hours, minutes, seconds, fraction, half, sign, zoneHours, zoneMinutes] = clock ?? [];
  const day = dayOf(text.slice(0, clock?.index), order);
  return instantOf(day, { hours, minutes, seconds, fraction, half, sign, zoneHours, zoneMinutes });
}

/** In epoch milliseconds. */
export function readTime(given: string, order?: DateOrder): number | undefined {
  return readInstant(given, order)?.at;
}

/** ISO 8601, with three, six or nine decimals. */
export function isoTime({ at, nanos }: Instant): string {
  const text = new Date(at).toISOString();
  return nanos ? `${text.slice(0, -1)}${String(nanos).padStart(6, "0").replace(/000$/, "")}Z` : text;
}

/** From the decimals of a millisecond. */
function nanosOf(decimals: string | undefined): number | undefined {
  return decimals ? Number(decimals.slice(0, 6).padEnd(6, "0")) || undefined : undefined;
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
  const text = visibleText(given);
  const [, year, month, day, hour = "00", minute = "00", second = "00", part = "", zone = ""] =
    COMPACT.exec(text) ?? [];
  return year === undefined
    ? text.replace(WEEKDAY, "").replace(ODD_CLOCK, plainClock)
    : `${year}-${month}-${day} ${hour}:${minute}:${second}${part}${zone}`;
}

function plainClock(_: string, date: string, _mark: string, ...clock: (string | undefined)[]): string {
  return `${date} ${clock.slice(0, 3).filter(Boolean).join(":")}`;
}

/** Only sizes that can mean one thing: a spreadsheet's days, or seconds to nanoseconds since 1970. */
function timeOfNumber(whole: string, decimals: string): Instant | undefined {
  const number = Number(`${whole}.${decimals}`);
  if (number >= 20_000 && number < 80_000) return { at: SPREADSHEET_EPOCH + Math.round(number * DAY_MS) };
  // 2026032514 may be an hour of 2026, or a second of 2034.
  if (/^20[0-3]\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])$/.test(whole) && decimals === "") return undefined;
  const unit = [1e8, 1e11, 1e14, 1e17].findIndex((least) => number >= least && number < least * 100);
  if (unit < 0) return undefined;
  // The digits are cut as text, since a double does not hold them all.
  const cut = whole.length + 3 - 3 * unit;
  const digits = (whole + decimals).padEnd(cut, "0");
  return { at: Number(digits.slice(0, cut)), nanos: nanosOf(digits.slice(cut)) };
}

/** That time of the day which begins at `day`. */
export function instantOf(day: number | undefined, clock: Clock): Instant | undefined {
  const { hours = "0", minutes = "0", seconds = "0", fraction = "", half, sign } = clock;
  const { zoneHours = "0", zoneMinutes = "0" } = clock;
  if (day === undefined) return undefined;
  let hour = Number(hours);
  if (hour > (half === undefined ? 23 : 12) || Number(minutes) > 59 || Number(seconds) > 60) return undefined;
  if (Number(zoneHours) > 14 || Number(zoneMinutes) > 59) return undefined;
  if (half !== undefined) hour = (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0);
  const offset = (Number(zoneHours) * 60 + Number(zoneMinutes)) * (sign === "-" ? -1 : 1);
  const ms = Number(fraction.padEnd(3, "0").slice(0, 3));
  const at = day + ((hour * 60 + Number(minutes) - offset) * 60 + Number(seconds)) * 1000 + ms;
  return { at, nanos: nanosOf(fraction.slice(3)) };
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

export function monthNamed(name = ""): number {
  const start = name.slice(0, 3).toLowerCase();
  return MONTHS.findIndex((names) => names.includes(start)) + 1;
}

export function midnight(yearText: string | undefined, month: number, day: number): number | undefined {
  let year = Number(yearText);
  if (yearText?.length === 2) year += year < 70 ? 2000 : 1900;
  const time = Date.UTC(year, month - 1, day);
  const exists = year >= 100 && month >= 1 && month <= 12 && day >= 1 && time < Date.UTC(year, month, 1);
  return exists ? time : undefined;
}
