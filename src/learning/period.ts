import { invalidOption } from "../operations/identity.js";
import type { Period as PeriodOptions } from "../operations/period.js";
import type { Period } from "./events/memory.js";
import { AmbiguousDate, readTime } from "./events/time.js";

const LATEST_TIME = 8.64e15;

function timeOption(name: string, given: unknown): number | undefined {
  if (given === undefined) return undefined;
  try {
    const time = typeof given === "string" ? readTime(given) : Number(given instanceof Date ? given.getTime() : given);
    if (time !== undefined && Math.abs(time) <= LATEST_TIME) return time;
  } catch (error) {
    if (!(error instanceof AmbiguousDate)) throw error;
  }
  throw invalidOption(name, "must be a time, such as 2026-03-25 or 2026-03-25T14:30:00Z");
}

export function periodOf(options: PeriodOptions): Period {
  const since = timeOption("since", options.since);
  const until = timeOption("until", options.until);
  if (since !== undefined && until !== undefined && since > until) throw invalidOption("since", 'is after "until"');
  return { since, until };
}
