import type { Interval } from "../model/interval.js";
import { invalidOption } from "../operations/checks.js";
import type { ExportFormat } from "./events/export.js";
import type { Period } from "./events/memory.js";
import { AmbiguousDate, type DateOrder, readTime } from "./events/time.js";
import type { ImportSettings } from "./import/import.js";

export interface TenantOption {
  /** Default `default`. */
  tenant?: string;
}

/** Epoch milliseconds, a `Date` or ISO 8601. It selects what began from `since` and before `until`. */
export interface PeriodOptions extends TenantOption {
  since?: number | string | Date;
  until?: number | string | Date;
}

export interface LearnImportOptions extends TenantOption, ImportSettings {
  /** Needed only where no date of the file shows it. */
  dateOrder?: DateOrder;
}

export interface LearnReportOptions extends PeriodOptions {
  /** Adds a series over time: the tenant's, or that of the one domain, capability or interface named. */
  every?: Interval;
  domain?: string;
  capability?: string;
  interface?: string;
}

export interface LearnMineOptions extends PeriodOptions {
  /** Of the frequent stretches of calls. Default 3. */
  length?: number;
}

export interface LearnExportOptions extends PeriodOptions {
  /** Default `jsonl`. */
  format?: ExportFormat;
}

/** One of the two. */
export interface LearnEraseOptions extends TenantOption {
  /** Whose data is erased. */
  subject?: string;
  /** Every task whose last event is older than this. */
  olderThanMs?: number;
}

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
