import type { RunEvent } from "../../../src/model/events.js";
import type { Stage } from "../stage.js";
import type { TotalRule } from "../total-rule.js";
import { ensure } from "../violation.js";

/** How old a figure may be that stops a write, with the time that looking it up and committing take. */
const FRESH_MS = 1500;

/** What one piece of work would add, if the total had both a `sum` and a `by`. */
export interface Demand {
  work: string;
  subject: string;
  amount: number;
}

interface Entry extends Demand {
  /** Of its last sending, by its sender's clock. */
  at: number;
  /** Of the sending before that. */
  earlierAt?: number | undefined;
  /** The date of a resend that never left, and by true time when it lost that. */
  undated?: { at: number; since: number };
  /** By true time. */
  offAt?: number | undefined;
  doubt?: boolean;
  /** The store refused its intent, so it was never in the total. */
  withheld?: boolean;
}

export function isByCap(rules: readonly string[]): boolean {
  return rules.some((rule) => rule.startsWith("cap"));
}

/** Keeps a total by hand, from stored events and with no code of Rumo's: the writes in flight, in doubt or applied. */
export class Books {
  /** How far clocks have been apart. */
  clockErrorMs = 0;
  private readonly entries: Entry[] = [];
  /** By run and step. */
  private readonly latest = new Map<string, Entry>();
  /** By the steps of a compensation, which is itself and its check. */
  private readonly undoings = new Map<string, { entry: Entry | undefined; awaited: Set<string> }>();
  /** Each with the other entries, and the dates that they then had. */
  private intents: { entry: Entry; dates: Map<Entry, number> }[] = [];

  constructor(
    private readonly rule: TotalRule,
    private readonly trueTime: () => number,
    private readonly note: Stage["note"],
  ) {}

  /** `demand` is given with the start of a write that the total counts. */
  follow(run: string, event: RunEvent, demand: Demand | undefined): void {
    const { stepId } = event.type === "REVIEW_REQUESTED" ? event.error : (event as { stepId?: string });
    const step = `${run} ${stepId}`;
    const entry = this.latest.get(step);
    const failedCheck = event.type === "REVIEW_REQUESTED" && event.error.code === "VERIFICATION_FAILED";
    this.followUndoing(run, step, event);

    if (event.type === "PLAN_STEP_STARTED" && demand !== undefined && !entry?.doubt) {
      const opened = this.enter(demand, event.at);
      this.latest.set(step, opened);
      this.intend(opened);
    }
    if (entry === undefined) return;
    if (entry.doubt) this.followResend(entry, event);
    if (failedCheck || (event.type === "PLAN_STEP_FAILED" && event.inDoubt)) entry.doubt = true;
    else if (event.type === "PLAN_STEP_COMPLETED") entry.doubt = false;
    else if (event.type === "PLAN_STEP_FAILED") this.takeOff(entry, "refused");
    else if (event.type === "REVIEW_SETTLED" && event.decision === "retry" && entry.doubt)
      this.takeOff(entry, "not applied");
    else if (event.type === "PLAN_STEP_INTERRUPTED" && !entry.doubt) {
      entry.withheld = event.withheld === true;
      this.takeOff(entry, "unsent");
    }
  }

  /** For a write from outside the simulation too. */
  enter(demand: Demand, at: number): Entry {
    const entry = { ...demand, at };
    this.entries.push(entry);
    return entry;
  }

  get standing(): Entry[] {
    return this.entries.filter(({ offAt }) => offAt === undefined);
  }

  figure(subject: string, now: number): number {
    return this.sum(subject, this.within(this.standing, now));
  }

  /** Holds the intents of the commit that has just been followed against the cap. Returns those that need approval. */
  judgeIntents(now: number): Demand[] {
    const { cap, askAbove = cap } = this.rule;
    const stored = this.intents.filter(({ entry }) => !entry.withheld);
    this.intents = [];
    return stored.flatMap(({ entry, dates }) => {
      const earlier = Array.from(dates, ([other, at]) => ({ ...other, at }));
      const others = this.within(earlier, Math.max(now, entry.at)).filter(({ withheld }) => !withheld);
      const figure = this.sum(entry.subject, [...others, entry]);
      ensure(figure <= cap, "cap", `${entry.work} makes ${figure}, and the cap is ${cap}`);
      if (this.sum(entry.subject, [...earlier, entry]) > cap) this.note("total had room again");
      if (figure > askAbove) this.note("total called for approval");
      return figure > askAbove ? [entry] : [];
    });
  }

  /** A run may reckon with `ahead`, its own writes that are to go first. */
  judgeDenial({ rules, at }: RunEvent<"STEP_DENIED">, demand: Demand, ahead: readonly Demand[]): void {
    if (!isByCap(rules)) return;
    this.note(`total denied in a ${this.rule.capIn}`);
    const since = this.trueTime() - FRESH_MS;
    const lately = this.entries
      .filter(({ offAt }) => offAt === undefined || offAt >= since)
      .map((entry) => (entry.undated && entry.undated.since >= since ? { ...entry, at: entry.undated.at } : entry));
    const taken = this.within(lately, at - FRESH_MS - 2 * this.clockErrorMs);
    const awaited = ahead.filter(
      ({ work }) => work !== demand.work && !taken.some((other) => other.work === work && other.offAt === undefined),
    );
    const most = this.sum(demand.subject, [...taken, ...awaited, demand]);
    ensure(most > this.rule.cap, "room", `${demand.work} was denied, and made at most ${most} of ${this.rule.cap}`);
  }

  private intend(entry: Entry): void {
    const others = this.standing.filter((other) => other !== entry);
    this.intents.push({ entry, dates: new Map(others.map((other) => [other, other.at])) });
  }

  /** A resend takes a new date, unless it never leaves. It needs room if it had left the window. */
  private followResend(entry: Entry, event: RunEvent): void {
    if (event.type === "PLAN_STEP_STARTED") {
      if (this.within([entry], event.at).length === 0) {
        this.note("total took a resend that had left it");
        this.intend(entry);
      }
      [entry.earlierAt, entry.at] = [entry.at, event.at];
    } else if (event.type === "PLAN_STEP_INTERRUPTED") {
      entry.undated = { at: entry.at, since: this.trueTime() };
      entry.at = entry.earlierAt ?? entry.at;
      this.intents = this.intents.filter((intent) => intent.entry !== entry);
    }
  }

  private followUndoing(run: string, step: string, event: RunEvent): void {
    if (event.type === "COMPENSATION_PLANNED") {
      const awaited = new Set(event.verify === undefined ? [step] : [step, `${step}.verify`]);
      for (const each of awaited)
        this.undoings.set(each, { entry: this.latest.get(`${run} ${event.compensates}`), awaited });
    }
    const { entry, awaited } = this.undoings.get(step) ?? {};
    if (entry === undefined || awaited === undefined) return;
    if (event.type === "PLAN_STEP_COMPLETED" || event.type === "PLAN_STEP_SKIPPED") awaited.delete(step);
    else if (event.type === "REVIEW_REQUESTED") awaited.add(step);
    if (awaited.size === 0) this.takeOff(entry, "undone");
  }

  private takeOff(entry: Entry, why: string): void {
    if (entry.offAt === undefined) this.note(`total gave back a write ${why}`);
    entry.offAt ??= this.trueTime();
    entry.doubt = false;
  }

  private within(entries: readonly Entry[], now: number): Entry[] {
    return entries.filter(({ at }) => at > now - this.rule.withinMs);
  }

  private sum(subject: string, demands: readonly Demand[]): number {
    const { keyed, sums } = this.rule;
    return demands.reduce((sum, each) => (keyed && each.subject !== subject ? sum : sum + (sums ? each.amount : 1)), 0);
  }
}
