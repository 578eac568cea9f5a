import type { Claim } from "../../model/total.js";
import type { RunState } from "../../runtime/state/run-state.js";
import type { Step } from "../../runtime/state/step.js";
import { Reckoning } from "../../runtime/totals/uses.js";
import { prepare } from "./claims.js";
import type { Occasion } from "./occasion.js";

/**
 * A run judges all its writes before it asks or sends, so a denial is on record ahead of the writes that it reckoned
 * with. This finds those. The denials of one list come in its order, so each item is added up once.
 */
export class UnsentWrites {
  readonly #byRun = new WeakMap<RunState, { items: number; reckoning: Reckoning }>();

  /** What the run's unsent writes before a denied one ask of this claim's total. */
  before(occasion: Occasion, claim: Claim): number {
    const { session, step, was } = occasion;
    if (was.verdict !== "DENY") {
      this.#byRun.delete(session.state);
      return 0;
    }
    const own = new Reckoning();
    reckon(occasion, step.track.steps.slice(0, Math.max(0, step.track.steps.indexOf(step))), own);
    return own.ahead(claim) + this.ofEarlierItems(occasion, claim);
  }

  ofEarlierItems(occasion: Occasion, claim: Claim): number {
    return occasion.was.verdict === "DENY" ? this.#earlierItems(occasion).ahead(claim) : 0;
  }

  #earlierItems(occasion: Occasion): Reckoning {
    const { state } = occasion.session;
    const { item = 0 } = occasion.step.track;
    const known = this.#byRun.get(state);
    const { items, reckoning } =
      known !== undefined && known.items <= item ? known : { items: 0, reckoning: new Reckoning() };
    for (const track of state.items?.slice(items, item) ?? []) reckon(occasion, track.steps, reckoning);
    this.#byRun.set(state, { items: item, reckoning });
    return reckoning;
  }
}

function reckon(occasion: Occasion, steps: readonly Step[], reckoning: Reckoning): void {
  for (const step of steps) {
    const isUnsent = step.isWrite && step.status === "PENDING" && !step.doubt && step.track.invalid === undefined;
    if (isUnsent) reckoning.add(prepare(occasion, step)?.claims.made);
  }
}
