import { eachOf } from "../../runtime/items/list.js";
import { Checkpoints, type Foreseen, type Judged, judgeOn, wasStarted } from "./checkpoints.js";
import { claimsIn } from "./claims.js";
import type { Fate, Fates } from "./fates.js";
import type { Figures } from "./figures.js";
import { guessedWrites } from "./guesses.js";
import { spanOf } from "./ledger.js";
import type { Occasion } from "./occasion.js";
import type { RecordedRun } from "./recorded-run.js";
import { isStanding, rejudge } from "./rejudge.js";
import { isAgainst, isDenied, type Outcome, worstOf } from "./report.js";
import type { Instant } from "./scratch.js";

/** One occasion, judged again. */
export interface Hearing extends Judged {
  /** An earlier occasion of the same write denied it, or let it go. */
  settled?: Fate | undefined;
  /** Of a denial that may be lifted: the writes that would go with it. */
  others?: readonly Foreseen[];
}

/** Judges a write among the others of its run: a track stops at a denial, and a write goes only once. */
export class Hearings {
  readonly #figures: Figures;
  readonly #fates: Fates;
  readonly #checkpoints: Checkpoints;

  constructor(figures: Figures, fates: Fates) {
    this.#figures = figures;
    this.#fates = fates;
    this.#checkpoints = new Checkpoints(figures, fates);
  }

  hear(run: RecordedRun, occasion: Occasion, instant: Instant): Hearing {
    const { was, erased } = occasion;
    if (erased || isStanding(occasion))
      return { occasion, claims: claimsIn(occasion), now: rejudge(occasion, undefined) };
    for (const stopper of this.#checkpoints.stoppersBy(run, occasion, instant))
      this.#stop(run, stopper.occasion, stopper.now, instant);
    const fate = this.#fates.of(occasion);
    const settled = fate?.went !== undefined || isDenied(fate?.now) ? fate : undefined;
    const seen = settled?.went?.used;
    const earlier = this.#fates.obstacleTo(occasion);
    if (settled !== undefined && seen === undefined)
      return { occasion, claims: claimsIn(occasion), settled, now: (settled.went && earlier) ?? settled.now };

    const own = judgeOn(occasion, (claims) =>
      seen
        ? [claims.made.map((claim) => ({ ...claim, used: seen[claim.id] ?? 0 }))]
        : this.#figures.possibleUses(occasion, claims, instant),
    );
    const isLifted = was.verdict === "DENY" && settled === undefined && !isDenied(own.now);
    const others = isLifted ? this.#checkpoints.besideDenial(run, occasion, instant) : [];
    const now = worstOf([own.now, earlier, ...others.map(({ obstacle }) => obstacle)].filter(isAgainst)) ?? own.now;
    if (isAgainst(now) && was.verdict !== "DENY") this.#stop(run, occasion, now, instant);
    return { ...own, now, settled, others };
  }

  /** Those that it had sent by then might never have gone, or might be undone. With none, an item might take its `else`. */
  #stop(run: RecordedRun, occasion: Occasion, now: Outcome, instant: Instant): void {
    if (!this.#fates.stop(occasion, now)) return;
    const { track } = occasion.step;
    const started = track.steps.filter(wasStarted);
    for (const step of started) {
      const sending = step === occasion.step ? undefined : run.lastSending(step.id);
      if (sending === undefined || this.#fates.of(occasion, step) !== undefined) continue;
      this.#figures.doubt(claimsIn(occasion, step), "less", spanOf(sending, { ...instant, at: 0 }));
    }
    if (started.length > 0 || track.item === undefined || track.refusal !== undefined) return;
    for (const guess of guessedWrites(occasion, eachOf(occasion.session)?.else))
      this.#figures.doubt(claimsIn(guess), "more", { from: instant });
  }
}
