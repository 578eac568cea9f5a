import type { RunEvent } from "../../model/events.js";
import { append } from "../../model/multimap.js";
import type { Track } from "../../runtime/state/track.js";
import { type Judged, judgeOn } from "./checkpoints.js";
import { claimsIn } from "./claims.js";
import { type Fates, hasStandIn } from "./fates.js";
import type { Figures } from "./figures.js";
import type { Hearing, Hearings } from "./hearings.js";
import { type Span, spanOf } from "./ledger.js";
import { beside, type Occasion, occasionIn } from "./occasion.js";
import type { RecordedRun } from "./recorded-run.js";
import { isDenied, type Outcome } from "./report.js";
import type { Scene } from "./scene.js";
import type { Instant } from "./scratch.js";

type Confirmation = RunEvent<"CONFIRMATION_REQUESTED">;

/**
 * Writes as they were listed or denied. Those that the tried catalog frees go at once, and count in totals from then.
 * A confirmation that nobody was asked for is taken to be given.
 */
export class Askings {
  readonly #hearings: Hearings;
  readonly #figures: Figures;
  readonly #fates: Fates;

  constructor(hearings: Hearings, figures: Figures, fates: Fates) {
    this.#hearings = hearings;
    this.#figures = figures;
    this.#fates = fates;
  }

  denial(run: RecordedRun, occasion: Occasion, instant: Instant): Outcome {
    const hearing = this.#hearings.hear(run, occasion, instant);
    const { now, settled, claims, others = [] } = hearing;
    if (settled?.went !== undefined && isDenied(now) && !isDenied(settled.now) && settled.went.used !== undefined)
      this.#figures.takeBack(claims, settled.went.span);
    if (isDenied(now)) return now;
    this.#lift(run, occasion, now, instant);
    if (settled !== undefined) return now;
    // With no plan, nothing says which of several ways would be taken.
    const isSure = "verdict" in now && !(occasion.step.id === "" && hasStandIn(occasion));
    this.#letGo(run, hearing, instant, isSure);
    for (const other of others) {
      if (!isDenied(other.now)) this.#letGo(run, other, instant, isSure && !other.isGuess);
    }
    return now;
  }

  /** The writes that were undone because of a denial may now stay in their totals. */
  #lift(run: RecordedRun, occasion: Occasion, now: Outcome, instant: Instant): void {
    const { isWrite, compensates, track } = occasion.step;
    if (occasion.erased || !isWrite || compensates !== undefined || track.refusal !== undefined) return;
    this.#fates.lift(occasion, now);
    for (const write of track.applied) {
      const undoneAt = run.lastSending(write.id)?.until;
      if (undoneAt) this.#figures.doubt(claimsIn(occasion, write), "more", { from: { ...instant, ...undoneAt } });
    }
  }

  /** The writes of one confirmation wait or go together. Returns their outcomes, in its order. */
  confirmation(run: RecordedRun, scene: Scene, event: Confirmation, instant: Instant): Outcome[] {
    const byTrack = new Map<Track, Hearing[]>();
    const all = event.writes.map(({ stepId: step, capabilityId: capability }, slot) => {
      const hearing = this.#hearings.hear(run, occasionIn(scene, { step, slot, capability }), instant);
      const { occasion, now, settled, claims } = hearing;
      const isLive = settled === undefined && !isDenied(now);
      this.#figures.list(occasion, isLive ? claims.made : []);
      if (isLive) append(byTrack, occasion.step.track, hearing);
      else if (settled === undefined) this.#stopEarlier(byTrack, occasion.step.track);
      return hearing;
    });
    this.#figures.endList();

    const live = [...byTrack.values()].flat();
    const isSure = event.later.length === 0 && live.every(({ now }) => !("missing" in now));
    if (!stillWaits(event, live)) {
      for (const writes of byTrack.values()) {
        // One that was refused or undone kept the unsent ones back, as it would again.
        const hasFailed = writes.some(({ occasion }) => run.nextSending(occasion.step.id)?.until !== undefined);
        for (const hearing of writes) {
          if (!hasFailed || run.nextSending(hearing.occasion.step.id)) this.#letGo(run, hearing, instant, isSure);
        }
      }
    }
    return all.map(({ now }) => now);
  }

  #stopEarlier(byTrack: Map<Track, Hearing[]>, track: Track): void {
    for (const hearing of byTrack.get(track) ?? []) {
      hearing.now = this.#fates.obstacleTo(hearing.occasion) ?? hearing.now;
      if (!isDenied(hearing.now)) return;
      this.#fates.set(hearing.occasion, { now: hearing.now });
      this.#figures.unlist(hearing.claims.made);
    }
    byTrack.delete(track);
  }

  #letGo(run: RecordedRun, { occasion, now, claims, used }: Judged, from: Instant, isSure: boolean): void {
    if (occasion.erased || occasion.step.doubt || !occasion.step.isWrite) return;
    const sending = run.nextSending(occasion.step.id);
    const sent = sending && spanOf(sending, from);
    if (!isSure || claims.open.length > 0) {
      this.#figures.doubt(claims, "more", { from, until: sent?.from });
      return;
    }
    // It is refused or undone as long after it goes as it really was.
    const until = sent?.until && { ...sent.until, at: from.at + Math.max(0, sent.until.at - sent.from.at) };
    const span: Span = { from, until };
    this.#figures.add(claims, span);
    this.#fates.set(occasion, { now, went: { span, used } });
  }
}

/** A run also waits for the sake of a `later` write, which no decision lists yet. */
function stillWaits({ writes, later }: Confirmation, live: readonly Hearing[]): boolean {
  const [first] = live;
  if (first === undefined || live.some(({ now }) => needsPerson(now))) return true;
  const { session, worlds } = first.occasion;
  const { tenant } = session.state.principal;
  const hasSamePolicy = worlds.recorded.digests.policies(tenant) === worlds.tried.catalog.digests.policies(tenant);
  if (hasSamePolicy && writes.every(({ confirmations }) => confirmations.length === 0)) return true;
  return later.some(({ stepId }) =>
    needsPerson(judgeOn(beside(first.occasion, session.state.step(stepId)), () => []).now),
  );
}

function needsPerson(outcome: Outcome): boolean {
  return "verdict" in outcome && outcome.verdict === "CONFIRM";
}
