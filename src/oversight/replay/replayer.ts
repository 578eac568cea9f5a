import type { Database } from "better-sqlite3";
import { sortedDistinct } from "../../policy/combination.js";
import type { DecisionRow } from "../../store/decision-rows.js";
import { type Claims, NO_CLAIMS, prepare } from "./claims.js";
import { Figures } from "./figures.js";
import { Ledger, type Span } from "./ledger.js";
import { type Occasion, occasionIn } from "./occasion.js";
import type { OpenRuns } from "./open-runs.js";
import { rejudge } from "./rejudge.js";
import type { Outcome, ReplayReport, Ruling } from "./report.js";
import { Agenda, type Instant } from "./scratch.js";
import type { Sending } from "./sendings.js";
import { type Subject, Tally } from "./tally.js";

interface Verdicts {
  was: Ruling;
  now: Outcome;
}

interface Listed extends Verdicts {
  /** The tried catalog denies it, or lets it go at once, so it is not judged again. */
  isSettled: boolean;
}

/** A write that really was sent. */
interface Sent {
  subject: Subject;
  step: string;
  /** It is from before the period, and is only counted in totals. */
  warmsUp: boolean;
  span: Span;
  /** If it waited. */
  listed?: Listed;
}

/**
 * Takes decisions oldest first. Like the runtime, it judges a write that waited twice: when it was listed for
 * confirmation, and again when it was sent, in its turn among the other decisions.
 */
export class Replayer {
  readonly #runs: OpenRuns;
  readonly #figures: Figures;
  readonly #sends: Agenda<Sent>;
  readonly #tally: Tally;

  constructor(runs: OpenRuns, scratch: Database, limit: number) {
    this.#runs = runs;
    this.#figures = new Figures(runs.tried.catalog, new Ledger(scratch));
    this.#sends = new Agenda(scratch, "sends");
    this.#tally = new Tally(limit);
  }

  async take(row: DecisionRow, runId: string, warmsUp: boolean): Promise<void> {
    if (warmsUp && row.decision !== "ALLOWED" && row.decision !== "APPROVED") return;
    await this.#sendDue(row);
    const run = await this.#runs.get(runId, row.position);
    if (run === undefined) return;
    const occasion = occasionIn(run.sceneAt(row.position), row);
    const sending = run.sendingOf(row.step, occasion.event);
    const subject = { at: row.at, runId, user: row.requester, capabilityId: row.capability };
    const sent = sending && { subject, step: row.step, warmsUp, span: spanOf(sending, row) };
    if (sent !== undefined && occasion.event.type === "PLAN_STEP_STARTED") {
      this.#send(sent, occasion);
    } else if (!warmsUp) {
      const mayGo = sent === undefined ? !run.isJudgedAfter(row.step, row.position) : occasion.step.unmet === 0;
      const listed = this.#ask(occasion, { from: row, until: sent?.span.until }, mayGo);
      if (sent === undefined) this.#tally.add(subject, listed.was, listed.now);
      else this.#sends.add(sent.span.from, { ...sent, listed });
    } else if (sent !== undefined) {
      this.#sends.add(sent.span.from, sent);
    }
  }

  async finish(): Promise<ReplayReport> {
    await this.#sendDue();
    return { ...this.#tally.report(), uncounted: this.#figures.uncounted() };
  }

  /**
   * A write as it was listed or denied. If the tried catalog frees it, it goes at once, unless it waits for another
   * step, or its run comes back to it. A confirmation that nobody was asked for is taken to be given.
   */
  #ask(occasion: Occasion, span: Span, mayGo: boolean): Listed {
    const { claims, was, now } = this.#judge(occasion, span.from);
    const { verdict } = "missing" in now ? was : now;
    const isFreed = was.verdict === "DENY" ? verdict !== "DENY" : was.verdict === "CONFIRM" && verdict === "ALLOW";
    const goes = isFreed && mayGo && !occasion.step.doubt;
    const isSettled = goes || verdict === "DENY";
    if (was.verdict !== "DENY") this.#figures.list(occasion, isSettled ? [] : claims.made);
    if (goes) this.#figures.add(claims, span);
    return { was, now, isSettled };
  }

  async #sendDue(by?: Instant): Promise<void> {
    for (const sent of this.#sends.due(by)) {
      const { subject, step, span } = sent;
      const scene = (await this.#runs.get(subject.runId, span.from.position))?.sceneAt(span.from.position);
      if (scene !== undefined) this.#send(sent, occasionIn(scene, { step, slot: 0, capability: subject.capabilityId }));
    }
  }

  #send({ subject, warmsUp, listed, span }: Sent, occasion: Occasion): void {
    if (warmsUp) {
      this.#figures.keep(occasion, prepare(occasion, occasion.step)?.claims ?? NO_CLAIMS, span);
    } else if (listed?.isSettled) {
      this.#figures.remove(occasion.uses, span);
      this.#tally.add(subject, listed.was, listed.now);
    } else {
      const { claims, was, now } = this.#judge(occasion, span.from);
      if ("missing" in now) this.#figures.keep(occasion, claims, span);
      else this.#figures.add(now.verdict === "DENY" ? NO_CLAIMS : claims, span, occasion.uses);
      this.#tally.add(subject, stricter(listed?.was ?? was, was), together(listed?.now ?? now, now));
    }
  }

  #judge(occasion: Occasion, instant: Instant): Verdicts & { claims: Claims } {
    const prepared = prepare(occasion, occasion.step);
    const claims = prepared?.claims ?? NO_CLAIMS;
    const totals = occasion.erased ? undefined : this.#figures.usesOf(occasion, claims, instant);
    return { was: occasion.was, now: rejudge(occasion, prepared && { ...prepared, totals }), claims };
  }
}

/** A write is sent after it is asked for, whatever the clock did meanwhile. */
function spanOf({ from, until }: Sending, { at, run }: Instant): Span {
  return { from: { ...from, at: Math.max(from.at, at), run }, until: until && { ...until, run } };
}

/** Of the two judgements of a write that waited. The first was no denial. */
function together(first: Outcome, second: Outcome): Outcome {
  if ("missing" in second || second.verdict === "DENY") return second;
  return "missing" in first ? second : stricter(first, second);
}

function stricter(first: Ruling, second: Ruling): Ruling {
  if (second.verdict === "ALLOW") return first.verdict === "ALLOW" ? second : first;
  return { ...second, roles: sortedDistinct([...first.roles, ...second.roles]) };
}
