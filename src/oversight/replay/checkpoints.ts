import type { TotalUse } from "../../model/total.js";
import type { RunState } from "../../runtime/state/run-state.js";
import type { Step } from "../../runtime/state/step.js";
import type { Track } from "../../runtime/state/track.js";
import { keyOf } from "../../runtime/totals/recall.js";
import { Reckoning } from "../../runtime/totals/uses.js";
import { type Claims, claimsIn, NO_CLAIMS, prepare } from "./claims.js";
import { consequenceOf, type Fates } from "./fates.js";
import type { Dropped, Figures, Outlook } from "./figures.js";
import { guessedWrites } from "./guesses.js";
import { allowing, beside, type Occasion, occasionIn } from "./occasion.js";
import type { RecordedRun } from "./recorded-run.js";
import { rejudge } from "./rejudge.js";
import { isDenied, NO_PLAN_KNOWN, type Outcome } from "./report.js";
import type { Instant } from "./scratch.js";
import { agreed } from "./suppositions.js";

/** One write, judged again. */
export interface Judged {
  occasion: Occasion;
  now: Outcome;
  claims: Claims;
  /** What it saw of totals, if it has facts still to come. */
  used?: Record<string, number> | undefined;
}

/** A write that is judged ahead of its turn. */
export interface Foreseen extends Judged {
  /** What it has against the other writes of its track. */
  obstacle: Outcome | undefined;
  /** No plan on record has it. */
  isGuess?: boolean;
}

/** Like the runtime, judges all the writes of a track before one is sent, each reckoning with those before it. */
export class Checkpoints {
  readonly #figures: Figures;
  readonly #fates: Fates;
  readonly #passed = new WeakSet<Track>();
  /** How far a run of denials has judged its list, so that each item is judged once. */
  readonly #lists = new WeakMap<RunState, Outlook & Dropped & { items: number }>();

  constructor(figures: Figures, fates: Fates) {
    this.#figures = figures;
    this.#fates = fates;
  }

  /** The write that stops each of the tracks which would have been judged by this occasion. */
  stoppersBy(run: RecordedRun, occasion: Occasion, instant: Instant): Foreseen[] {
    if (occasion.event.type === "STEP_DENIED") return this.#beforeDenial(run, occasion, instant);
    this.#lists.delete(occasion.session.state);
    return occasion.event.type === "PLAN_STEP_STARTED" ? this.#beforeSending(run, occasion, instant) : [];
  }

  /** The first of a track's several writes sets out together with the other items of its list. */
  #beforeSending(run: RecordedRun, occasion: Occasion, instant: Instant): Foreseen[] {
    const { session, step, worlds } = occasion;
    if (!this.#setsOut(occasion, step.track) || unsentOf(step.track).length < 2) return [];
    // The figures of a checkpoint that was passed are not on record, so they are estimated only if they may differ.
    if (this.#figures.areAsRecorded(worlds)) return [];
    const tracks = session.state.openTracks().filter((track) => this.#setsOut(occasion, track));
    const outlook = outlookOn(firstFigures(run, occasion, tracks.flatMap(unsentOf)));
    return tracks.flatMap((track) => {
      this.#passed.add(track);
      const writes = unsentOf(track).map((write) => (write === step ? occasion : beside(occasion, write)));
      return this.#stopperAmong(writes, instant, outlook) ?? [];
    });
  }

  /** An item's denial is on record ahead of the earlier items that it reckoned with. */
  #beforeDenial(run: RecordedRun, occasion: Occasion, instant: Instant): Foreseen[] {
    const { session, step, worlds, uses } = occasion;
    const { item } = step.track;
    if (item === undefined || worlds.tried.catalog.totals.size === 0 || this.#figures.areAsRecorded(worlds)) return [];
    const known = this.#lists.get(session.state);
    const list =
      known && known.items <= item
        ? known
        : { items: 0, dropped: new Reckoning(), overtaken: new Reckoning(), ...outlookOn([]) };
    const first = uses.map((use) => ({
      ...use,
      used: use.used - this.#figures.unsentBefore(occasion, use),
      isExact: true,
    }));
    const outlook = { ...list, recorded: outlookOn(first).recorded };
    const stoppers = (session.state.items ?? []).slice(list.items, item).flatMap((track) => {
      const writes = unsentOf(track).map((write) => ({ ...beside(occasion, write), was: allowing([], []) }));
      const stopper = this.#setsOut(occasion, track) ? this.#stopperAmong(writes, instant, outlook) : undefined;
      const isDropped = isDenied(stopper?.obstacle) || writes.some((write) => isDenied(this.#fates.obstacleTo(write)));
      const claims = isFresh(track) ? writes.flatMap((write) => claimsIn(write).made) : [];
      if (isDropped) list.dropped.add(claims);
      if (writes.some((write) => run.isEverDenied(write.step.id))) list.overtaken.add(claims);
      return stopper ?? [];
    });
    this.#lists.set(session.state, { ...list, items: item });
    this.#figures.dropBefore(occasion, list);
    return stoppers;
  }

  #stopperAmong(writes: readonly Occasion[], instant: Instant, outlook: Outlook): Foreseen | undefined {
    const all = this.#assess(writes, instant, outlook);
    const stopper = all.find(({ obstacle }) => isDenied(obstacle)) ?? all.find(({ obstacle }) => obstacle);
    const claims = all.flatMap(reckonedClaims);
    if (isDenied(stopper?.obstacle)) outlook.ahead.add(claims, -1);
    else if (stopper !== undefined) outlook.doubtful.add(claims);
    return stopper;
  }

  /** For a denial that is lifted: the writes that were dropped with it, and that have no decisions of their own. */
  besideDenial(run: RecordedRun, occasion: Occasion, instant: Instant): Foreseen[] {
    const { step, uses } = occasion;
    if (!step.isWrite || step.compensates !== undefined || step.doubt) return [];
    if (step.id === "") return this.#withoutPlan(run, occasion, instant);
    const unsent = unsentOf(step.track).filter((write) => this.#fates.of(occasion, write)?.went === undefined);
    if (unsent.every((write) => write === step)) return [];
    const earlier = new Reckoning();
    for (const write of unsent.slice(0, Math.max(0, unsent.indexOf(step)))) earlier.add(claimsIn(occasion, write).made);
    const outlook = outlookOn(uses.map((use) => ({ ...use, used: use.used - earlier.ahead(use), isExact: true })));
    const writes = unsent.map((write) => beside(occasion, write));
    return this.#assess(writes, instant, outlook).filter((other) => other.occasion.step !== step);
  }

  /** Of a request that got no plan, only the denied writes are on record, and not their order. */
  #withoutPlan(run: RecordedRun, occasion: Occasion, instant: Instant): Foreseen[] {
    const denied = run.denialsAtPlanning
      .map((event) => occasionIn({ ...occasion, event }, { step: "", slot: 0, capability: event.capabilityId }))
      .filter(({ step }) => step.isWrite);
    const guesses = guessedWrites(occasion, occasion.step.track.goalId).filter((guess) =>
      denied.every(({ step }) => step.capabilityId !== guess.step.capabilityId),
    );
    const writes = [...guesses, ...denied].filter((write) => this.#fates.of(write)?.went === undefined);
    if (writes.length < 2) return [];
    return this.#assess(writes, instant, outlookOn([])).flatMap((other) => {
      const isGuess = guesses.includes(other.occasion);
      if (!isGuess && other.occasion.event !== occasion.event) return other;
      if (other.obstacle === undefined) return isGuess ? { ...other, isGuess } : [];
      return { ...other, isGuess, obstacle: "missing" in other.obstacle ? other.obstacle : NO_PLAN_KNOWN };
    });
  }

  #assess(writes: readonly Occasion[], instant: Instant, outlook: Outlook): Foreseen[] {
    return writes.map((occasion) => {
      const judged = judgeOn(occasion, (claims) => this.#figures.possibleUses(occasion, claims, instant, outlook));
      outlook.ahead.add(reckonedClaims(judged));
      return { ...judged, obstacle: consequenceOf(occasion, judged.now) };
    });
  }

  /** Whether it is about to send its first write, which no earlier occasion has stopped or let go. */
  #setsOut(occasion: Occasion, track: Track): boolean {
    if (this.#passed.has(track) || !isFresh(track)) return false;
    return unsentOf(track).every((step) => {
      const write = beside(occasion, step);
      return this.#fates.of(write)?.went === undefined && !isDenied(this.#fates.obstacleTo(write));
    });
  }
}

/** Judges a write on each of the figures that its totals may have, the likeliest first. */
export function judgeOn(occasion: Occasion, possibleUses: (claims: Claims) => TotalUse[][]): Judged {
  const prepared = prepare(occasion, occasion.step);
  const claims = prepared?.claims ?? NO_CLAIMS;
  const [uses, ...extremes] = possibleUses(claims);
  const on = (totals: TotalUse[] | undefined): Outcome => rejudge(occasion, prepared && { ...prepared, totals });
  const used = prepared?.current.pending && Object.fromEntries((uses ?? []).map(({ id, used }) => [id, used]));
  return { occasion, claims, used, now: agreed("(a total)", [on(uses), ...extremes.map(on)]) };
}

export function wasStarted({ isWrite, calls }: Step): boolean {
  return isWrite && calls > 0;
}

function isFresh({ invalid, applied, steps, ready }: Track): boolean {
  return (
    invalid === undefined &&
    applied.length === 0 &&
    !steps.some(wasStarted) &&
    [...ready].some(({ isWrite }) => isWrite)
  );
}

function unsentOf({ steps }: Track): Step[] {
  return steps.filter(
    ({ isWrite, status, doubt, compensates }) =>
      isWrite && (status === "PENDING" || status === "WAITING") && !doubt && compensates === undefined,
  );
}

function reckonedClaims({ now, claims }: Judged): Claims["made"] {
  return isDenied(now) || claims.open.length > 0 ? [] : claims.made;
}

type Figure = TotalUse & { isExact: boolean };

/** What these writes saw as they were sent, soonest first. Other runs may have added to a total by then. */
function firstFigures(run: RecordedRun, occasion: Occasion, writes: readonly Step[]): Figure[] {
  const later = writes
    .flatMap(({ id }) => run.nextSending(id)?.from.position ?? [])
    .sort((a, b) => a - b)
    .map((position) => run.eventAt(position));
  return [occasion.event, ...later].flatMap((event) => {
    const { uses } = occasionIn({ ...occasion, event }, { step: occasion.step.id, slot: 0, capability: "" });
    return uses.map((use) => ({ ...use, isExact: event.at === occasion.event.at }));
  });
}

/** The first figure of each total is the one that holds none of the writes at hand. */
function outlookOn(figures: readonly Figure[]): Outlook {
  const recorded = new Map(figures.toReversed().map((figure) => [keyOf(figure), figure]));
  return { recorded, ahead: new Reckoning(), doubtful: new Reckoning() };
}
