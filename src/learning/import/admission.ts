import type { Diagnostic } from "../../model/diagnostic.js";
import { isRecord } from "../../model/facts.js";
import { BadEvent, ForeignEvent } from "../events/bad-event.js";
import type { Intake } from "../events/intake.js";
import { AmbiguousDate, orderShownBy } from "../events/time.js";
import { Activity } from "./activity.js";
import type { Entry } from "./entry.js";
import type { Admitted } from "./row-ids.js";
import { fileError } from "./source.js";

const MOST_PROBLEMS = 1000;
const MOST_HELD = 200_000;

/** Checks a file's entries in order, and accounts for each: it is admitted, rejected or another tenant's. */
export class Admission {
  readonly admitted: Admitted[] = [];
  readonly problems: Diagnostic[] = [];
  readonly otherTenants = new Map<string, { tenant: string; events: number; firstLine: number }>();
  rejected = 0;
  /** From a date such as 03/04 on, entries wait for a later date that shows the file's order. */
  private held: { entries: Entry[]; reason: string } | undefined;

  constructor(
    private readonly file: string,
    private readonly intake: Intake,
  ) {}

  take(entry: Entry): void {
    if ("event" in entry && this.intake.timeFormat === undefined) this.intake.dateOrder ??= orderOf(entry.event);
    if (this.held !== undefined && this.intake.dateOrder !== undefined) {
      const { entries } = this.held;
      this.held = undefined;
      for (const earlier of entries) this.judge(earlier);
    }
    if (this.held === undefined) this.judge(entry);
    else if (this.held.entries.push(entry) > MOST_HELD) this.finish();
  }

  /** Throws if the order of day and month is still unknown. */
  finish(): void {
    const line = this.held?.entries[0]?.line;
    if (this.held === undefined) return;
    const message = `The dates of ${this.file} are ambiguous. Line ${line}: ${this.held.reason}.`;
    const hint = "Say which comes first: --date-order dmy (the day) or --date-order mdy (the month).";
    throw fileError(this.file, "AMBIGUOUS_DATE", message, hint, line);
  }

  private judge(entry: Entry): void {
    try {
      if ("problem" in entry) this.reject(entry.line, entry.problem);
      else this.admitted.push(this.admit(entry.event, entry.formerId));
    } catch (error) {
      if (error instanceof AmbiguousDate) this.held = { entries: [entry], reason: error.message };
      else if (error instanceof ForeignEvent) this.setAside(error.tenant, entry.line);
      else if (error instanceof BadEvent) this.reject(entry.line, error.message);
      else throw error;
    }
  }

  private admit(given: unknown, formerId: string | undefined): Admitted {
    if (!(given instanceof Activity)) return { event: this.intake.admit(given), formerId };
    const { problem, fields } = given;
    if (problem !== undefined) throw new BadEvent(problem);
    return { event: this.intake.admit(given.toEvent()), row: fields };
  }

  private reject(line: number, problem: string): void {
    this.rejected += 1;
    if (this.problems.length >= MOST_PROBLEMS) return;
    this.problems.push({ code: "BAD_LINE", message: `Line ${line}: ${problem}.`, file: this.file, line });
  }

  private setAside(tenant: string, line: number): void {
    const other = this.otherTenants.get(tenant) ?? { tenant, events: 0, firstLine: line };
    other.events += 1;
    this.otherTenants.set(tenant, other);
  }
}

function orderOf(event: unknown): ReturnType<typeof orderShownBy> {
  const time = event instanceof Activity ? event.fields.time : isRecord(event) && event.timestamp;
  return typeof time === "string" && !/^\d{4}/.test(time) ? orderShownBy(time) : undefined;
}
