import type { TotalUse } from "../../model/total.js";
import type { Step } from "../../runtime/state/step.js";
import { type Claims, NO_CLAIMS, type Prepared, prepare } from "./claims.js";
import { consequenceOf, type Fate, type Fates } from "./fates.js";
import type { Figures } from "./figures.js";
import { spanOf } from "./ledger.js";
import { type Occasion, occasionIn } from "./occasion.js";
import type { RecordedRun } from "./recorded-run.js";
import { isStanding, rejudge } from "./rejudge.js";
import { isDenied, type Outcome, worstOf } from "./report.js";
import type { Instant } from "./scratch.js";
import { agreed } from "./suppositions.js";

/** One occasion, judged again. */
export interface Hearing {
  occasion: Occasion;
  now: Outcome;
  claims: Claims;
  /** What it saw of totals, if it has facts still to come. */
  used?: Record<string, number> | undefined;
  /** An earlier occasion of the same write denied it, or let it go. */
  settled?: Fate | undefined;
}

/** Judges a write among the others of its run: a track stops at a denial, and a write goes only once. */
export class Hearings {
  readonly #figures: Figures;
  readonly #fates: Fates;

  constructor(figures: Figures, fates: Fates) {
    this.#figures = figures;
    this.#fates = fates;
  }

  hear(run: RecordedRun, occasion: Occasion, instant: Instant): Hearing {
    const prepared = prepare(occasion, occasion.step);
    const claims = prepared?.claims ?? NO_CLAIMS;
    const { was, erased } = occasion;
    if (erased || isStanding(occasion)) return { occasion, claims, now: rejudge(occasion, undefined) };
    const fate = this.#fates.of(occasion);
    const settled = fate?.went !== undefined || isDenied(fate?.now) ? fate : undefined;
    const seen = settled?.went?.used;
    if (settled !== undefined && seen === undefined) {
      const obstacle = settled.went && this.#fates.obstacleTo(occasion);
      return { occasion, claims, settled, now: obstacle ?? settled.now };
    }

    const [uses, ...extremes] = seen
      ? [claims.made.map((claim) => ({ ...claim, used: seen[claim.id] ?? 0 }))]
      : this.#figures.possibleUses(occasion, claims, instant);
    const on = (totals: TotalUse[] | undefined): Outcome => rejudge(occasion, prepared && { ...prepared, totals });
    const own = agreed("(a total)", [on(uses), ...extremes.map(on)]);
    const now = isDenied(own) ? own : (worstOf([own, ...this.#obstacles(run, occasion)].filter(isAgainst)) ?? own);
    if (isAgainst(now) && was.verdict !== "DENY") this.#stop(run, occasion, now, instant);
    return { occasion, now, claims, settled, used: figuresToKeep(prepared, uses) };
  }

  /** A track's writes are all judged before the first is sent. */
  #obstacles(run: RecordedRun, occasion: Occasion): (Outcome | undefined)[] {
    const { event, step } = occasion;
    if (step.id === "" && step.isWrite) return deniedWithIt(run, occasion);
    const earlier = this.#fates.obstacleTo(occasion);
    const { applied, steps } = step.track;
    const isFirst = event.type === "PLAN_STEP_STARTED" && applied.length === 0 && !steps.some(wasStarted);
    if (!isFirst) return [earlier];
    const others = steps.filter((other) => other !== step && other.isWrite && run.nextSending(other.id) !== undefined);
    return [earlier, ...others.map((other) => consequenceOf(...foresee(occasion, other)))];
  }

  /** Those that it had sent by then might never have gone, or might be undone. */
  #stop(run: RecordedRun, occasion: Occasion, now: Outcome, instant: Instant): void {
    if (!this.#fates.stop(occasion, now)) return;
    for (const step of occasion.step.track.steps.filter(wasStarted)) {
      const sending = step === occasion.step ? undefined : run.lastSending(step.id);
      if (sending === undefined || this.#fates.of(occasion, step) !== undefined) continue;
      const claims = prepare(occasion, step)?.claims ?? NO_CLAIMS;
      this.#figures.doubt(claims, "less", spanOf(sending, { ...instant, at: 0 }));
    }
  }
}

/** A request that got no plan would get none while another of its writes is still denied. */
function deniedWithIt(run: RecordedRun, occasion: Occasion): (Outcome | undefined)[] {
  return run.denialsAtPlanning.map((event) => {
    const other = occasionIn({ ...occasion, event }, { step: "", slot: 0, capability: event.capabilityId });
    if (event === occasion.event || !other.step.isWrite) return undefined;
    const prepared = prepare(other, other.step);
    const now = rejudge(other, prepared && { ...prepared, totals: undefined });
    return isDenied(now) ? consequenceOf(other, now) : undefined;
  });
}

/** Judges another write of the same run as things stand, with its totals still to come. */
export function foresee(occasion: Occasion, step: Step): [Occasion, Outcome] {
  const other: Occasion = { ...occasion, step, facts: [], untrusted: false, uses: [], confirmations: [] };
  const prepared = prepare(other, step);
  return [other, rejudge(other, prepared && { ...prepared, totals: undefined })];
}

function isAgainst(outcome: Outcome | undefined): boolean {
  return outcome !== undefined && ("missing" in outcome || outcome.verdict === "DENY");
}

function wasStarted({ isWrite, calls }: Step): boolean {
  return isWrite && calls > 0;
}

function figuresToKeep(prepared: Prepared | undefined, uses: readonly TotalUse[] = []): Hearing["used"] {
  return prepared?.current.pending && Object.fromEntries(uses.map(({ id, used }) => [id, used]));
}
