import { z } from "zod";
import { type Availability, WEEKDAYS } from "../../model/availability.js";
import { DAY_MS } from "../../model/interval.js";
import { nearest } from "../../model/nearest.js";
import { choice, complain, listOf, object, text } from "./primitives.js";

const ISO_INSTANT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d))?$/i;

/** A time must name its offset, or the window would move with the host's zone. A bare date is a day in UTC. */
function parseInstant(written: string, edge: "start" | "end"): number {
  const [, date, time, offset] = ISO_INSTANT.exec(written) ?? [];
  const midnight = Date.parse(`${date}T00:00Z`);
  // Date.parse would roll 30 February over into March.
  if (Number.isNaN(midnight) || new Date(midnight).toISOString().slice(0, 10) !== date) return Number.NaN;
  if (time !== undefined) return Date.parse(`${date}T${time}${offset}`.toUpperCase());
  return edge === "start" ? midnight : midnight + DAY_MS - 1;
}

function instant(edge: "start" | "end"): z.ZodType<number, string | Date> {
  return z
    .custom<string | Date>()
    .transform((value, context) => {
      const epochMs = value instanceof Date ? value.getTime() : parseInstant(String(value), edge);
      if (!Number.isNaN(epochMs)) return epochMs;
      return complain(context, "must be an ISO date, or a date and time with its offset", {
        hint: "For example: 2030-01-31 or 2030-01-31T18:00:00-03:00",
      });
    })
    .meta({ type: "string" });
}

export const timeZone = text.superRefine((name, context) => {
  try {
    new Intl.DateTimeFormat("en", { timeZone: name });
  } catch {
    const match = nearest(name, Intl.supportedValuesOf("timeZone"));
    const hint = match === undefined ? "Use an IANA name, such as America/Sao_Paulo." : `Did you mean "${match}"?`;
    complain(context, "is not a known time zone", { code: "UNKNOWN_TIME_ZONE", hint });
  }
});

const clockTime = text.transform((time, context) => {
  if (/^([01]?\d|2[0-3]):[0-5]\d$|^24:00$/.test(time)) return time.padStart(5, "0");
  return complain(context, "must be a time of day as HH:MM", { hint: 'For example: "08:30"' });
});

const hours = object({
  timeZone: timeZone.describe("An IANA name, such as America/Sao_Paulo."),
  days: listOf(choice(WEEKDAYS)).describe("Default: every day.").optional(),
  from: clockTime.describe("HH:MM."),
  to: clockTime.describe("HH:MM. An end before the start runs past midnight."),
}).transform((given, context) => {
  if (given.days?.length === 0)
    complain(context, "must not be empty", { hint: "Remove it for every day.", path: ["days"] });
  if (given.from === given.to || given.from === "24:00") {
    complain(context, "must start before 24:00 and differ from `to`", {
      hint: "A whole day is 00:00 to 24:00.",
      path: ["from"],
    });
  }
  return { ...given, days: given.days ?? WEEKDAYS };
});

export const availability = object({
  validFrom: instant("start").describe("An ISO date (from the start of that day in UTC), or date and time.").optional(),
  validUntil: instant("end").describe("An ISO date (to the end of that day in UTC), or date and time.").optional(),
  hours: hours.describe("Business hours.").optional(),
}).transform((window, context): Availability => {
  if ((window.validFrom ?? -Infinity) <= (window.validUntil ?? Infinity)) return window;
  return complain(context, "is before `validFrom`", { hint: "Swap them.", path: ["validUntil"] });
});
