import type { Database } from "better-sqlite3";
import { sortedDistinct } from "../../policy/combination.js";
import type { DecisionRow } from "../../store/decision-rows.js";
import { Askings } from "./askings.js";
import { type Claims, claimsIn, NO_CLAIMS } from "./claims.js";
import { Fates } from "./fates.js";
import { Figures } from "./figures.js";
import { Hearings } from "./hearings.js";
import { Ledger, type Span, spanOf } from "./ledger.js";
import { type Occasion, occasionIn } from "./occasion.js";
import type { OpenRuns } from "./open-runs.js";
import type { RecordedRun } from "./recorded-run.js";
import { isAgainst, isDenied, type Outcome, type ReplayReport, type Ruling } from "./report.js";
import type { Scene } from "./scene.js";
import { Agenda, type Instant, isBefore } from "./scratch.js";
import { type Subject, Tally } from "./tally.js";

/** A write that really was sent. */
interface Sent {
  subject: Subject;
  step: string;
  /** It is from before the period, and is only counted in totals. */
  warmsUp: boolean;
  span: Span;
  /** If it waited. */
  listed?: { was: Ruling; now: Outcome };
}

/** A confirmation whose decisions may have moved to a later one. */
interface Replaced {
  runId: string;
  instant: Instant;
}

/**
 * Takes decisions oldest first. Like the runtime, it judges a write that waited twice: when it was listed for
 * confirmation, and again when it was sent, in its turn among the other decisions.
 */
export class Replayer {
  readonly #runs: OpenRuns;
  readonly #figures: Figures;
  readonly #fates: Fates;
  readonly #hearings: Hearings;
  readonly #askings: Askings;
  readonly #agenda: Agenda<Sent | Replaced>;
  readonly #tally: Tally;
  /** The latest confirmation, which has a decision for each of its writes. */
  #asked: { instant: Instant; outcomes: Outcome[] } | undefined;

  constructor(runs: OpenRuns, scratch: Database, limit: number) {
    this.#runs = runs;
    this.#figures = new Figures(runs.tried.catalog, new Ledger(scratch));
    this.#fates = new Fates(scratch);
    this.#hearings = new Hearings(this.#figures, this.#fates);
    this.#askings = new Askings(this.#hearings, this.#figures, this.#fates);
    this.#agenda = new Agenda(scratch, "agenda");
    this.#tally = new Tally(limit);
  }

  /** Before any is taken. A write that was asked about again has its decision at the last time, but is judged at each. */
  async expect(row: DecisionRow, runId: string, isInPeriod: (at: number) => boolean): Promise<void> {
    const run = await this.#runs.get(runId, row.position);
    for (const mark of run?.confirmationsBefore(row.position) ?? []) {
      const instant = { ...mark, run: row.run };
      if (isInPeriod(mark.at) && isBefore(instant, row)) this.#agenda.add(instant, { runId, instant });
    }
  }

  async take(row: DecisionRow, runId: string, warmsUp: boolean): Promise<void> {
    if (warmsUp && row.decision !== "ALLOWED" && row.decision !== "APPROVED") return;
    const instant = { at: row.at, run: row.run, position: row.position };
    await this.#advanceTo(instant);
    const run = await this.#runs.get(runId, row.position);
    if (run === undefined) return;
    const occasion = occasionIn(run.sceneAt(row.position), row);
    const { event, was } = occasion;
    const sending = run.sendingOf(row.step, event);
    const subject = { at: row.at, runId, user: row.requester, capabilityId: row.capability };
    const sent = sending && { subject, step: row.step, warmsUp, span: spanOf(sending, instant) };
    if (sent !== undefined && event.type === "PLAN_STEP_STARTED") {
      this.#send(run, sent, occasion);
    } else if (!warmsUp) {
      const now = this.#listed(run, occasion, instant)?.[row.slot] ?? this.#askings.denial(run, occasion, instant);
      if (sent === undefined) this.#tally.add(subject, was, now);
      else this.#agenda.add(sent.span.from, { ...sent, listed: { was, now } });
      if (event.type === "STEP_DENIED") this.#tally.addFolded(event.folded ?? 0);
    } else if (sent !== undefined) {
      this.#agenda.add(sent.span.from, sent);
    }
  }

  /** `folded` counts the period's denials that are in no decision yet. */
  async finish(folded: number): Promise<ReplayReport> {
    await this.#advanceTo();
    this.#tally.addFolded(folded);
    return { ...this.#tally.report(), uncounted: this.#figures.uncounted() };
  }

  /** Nothing unless the scene is of a confirmation. */
  #listed(run: RecordedRun, scene: Scene, instant: Instant): Outcome[] | undefined {
    if (scene.event.type !== "CONFIRMATION_REQUESTED") return undefined;
    const latest = this.#asked?.instant;
    if (latest?.run !== instant.run || latest.position !== instant.position)
      this.#asked = { instant, outcomes: this.#askings.confirmation(run, scene, scene.event, instant) };
    return this.#asked?.outcomes;
  }

  async #advanceTo(by?: Instant): Promise<void> {
    for (const due of this.#agenda.due(by)) {
      const [runId, { position }] = "span" in due ? [due.subject.runId, due.span.from] : [due.runId, due.instant];
      const run = await this.#runs.get(runId, position);
      if (run === undefined) continue;
      const scene = run.sceneAt(position);
      if ("span" in due) this.#send(run, due, occasionIn(scene, { step: due.step, slot: 0, capability: "" }));
      else this.#listed(run, scene, due.instant);
    }
  }

  #send(run: RecordedRun, { subject, warmsUp, listed, span }: Sent, occasion: Occasion): void {
    if (warmsUp) {
      this.#figures.keep(occasion, claimsIn(occasion), span);
      return;
    }
    const { claims, now, settled } = this.#hearings.hear(run, occasion, span.from);
    if (settled !== undefined) {
      this.#figures.remove(occasion.uses, span);
      if (settled.went !== undefined) this.#landed(occasion, claims, settled.went.span, now);
    } else if ("missing" in now) {
      this.#figures.keep(occasion, claims, span);
      if (!occasion.erased) this.#figures.doubt(claims, "less", span);
    } else {
      this.#figures.add(now.verdict === "DENY" ? NO_CLAIMS : claims, span, occasion.uses);
    }
    this.#tally.add(subject, stricter(listed?.was ?? occasion.was, occasion.was), together(listed?.now ?? now, now));
  }

  /** A write that was counted from when it was asked for has had its last word. */
  #landed(occasion: Occasion, claims: Claims, span: Span, now: Outcome): void {
    if ("missing" in now) this.#figures.doubt(claims, "less", span);
    else if (now.verdict === "DENY") this.#figures.takeBack(claims, span);
    if (isAgainst(now)) this.#fates.set(occasion, { now });
    else this.#fates.forget(occasion);
  }
}

/** Of the two judgements of a write that waited. */
function together(first: Outcome, second: Outcome): Outcome {
  if (isDenied(first)) return first;
  if ("missing" in second || second.verdict === "DENY") return second;
  return "missing" in first ? first : stricter(first, second);
}

function stricter(first: Ruling, second: Ruling): Ruling {
  if (second.verdict === "ALLOW") return first.verdict === "ALLOW" ? second : first;
  return { ...second, roles: sortedDistinct([...first.roles, ...second.roles]) };
}
