import { dayOfYear, wallClock } from "../time.js";
import { Duration } from "../values.js";
import { type FunctionDefinition, type FunctionTable, takes } from "./definition.js";

const ZONE_COST = 50;

/** Reads a field of a timestamp or, given the field's length, the whole units in a duration. */
function accessor(read: (date: Date) => number, unitMs?: number): FunctionDefinition {
  return takes([1, 2], (frame, value, zone) => {
    if (value instanceof Duration && unitMs !== undefined) return Math.trunc(value.ms / unitMs) + 0;
    if (zone !== undefined) frame.charge(ZONE_COST);
    return read(wallClock(value, zone));
  });
}

export const CALENDAR_FUNCTIONS: FunctionTable = {
  ".getFullYear": accessor((date) => date.getUTCFullYear()),
  ".getMonth": accessor((date) => date.getUTCMonth()),
  ".getDate": accessor((date) => date.getUTCDate()),
  ".getDayOfMonth": accessor((date) => date.getUTCDate() - 1),
  ".getDayOfWeek": accessor((date) => date.getUTCDay()),
  ".getDayOfYear": accessor(dayOfYear),
  ".getHours": accessor((date) => date.getUTCHours(), 3_600_000),
  ".getMinutes": accessor((date) => date.getUTCMinutes(), 60_000),
  ".getSeconds": accessor((date) => date.getUTCSeconds(), 1000),
  ".getMilliseconds": accessor((date) => date.getUTCMilliseconds(), 1),
};
