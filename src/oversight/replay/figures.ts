import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../../model/catalog.js";
import type { RunEvent } from "../../model/events.js";
import { DEFAULT_LIMITS } from "../../model/limits.js";
import type { Claim, Total, TotalUse } from "../../model/total.js";
import { windowStart } from "../../planner/time/window.js";
import { Reckoning } from "../../runtime/totals/uses.js";
import type { Claims } from "./claims.js";
import type { Ledger, Span } from "./ledger.js";
import type { Occasion } from "./occasion.js";
import type { ReplayReport } from "./report.js";
import type { Instant } from "./scratch.js";
import { UnsentWrites } from "./unsent-writes.js";

/** From when decisions must be read, for totals to be right at `since`. A write is sent later than it is asked for. */
export function warmUpFrom({ totals, limits }: Catalog, since: number): number {
  const longestWait = Math.max(limits.confirmationTtlMs, DEFAULT_LIMITS.confirmationTtlMs);
  return Math.min(since, ...Array.from(totals.values(), (total) => windowStart(total, since) - longestWait));
}

/**
 * The totals as the tried catalog would have made them. Where a run had the same total, a figure is the recorded one
 * plus the difference that changed decisions make, so no race, erasure or pruning disturbs it. Any other is worked out
 * from the record.
 */
export class Figures {
  readonly #totals: Catalog["totals"];
  readonly #ledger: Ledger;
  readonly #unsent = new UnsentWrites();
  /** What the earlier writes of the confirmation at hand add: under the tried catalog, and as they were listed. */
  #list: { event: RunEvent; now: Reckoning; was: Reckoning } | undefined;
  readonly #uncounted = new Map<string, number>();
  readonly #workedOut = new Set<string>();

  constructor({ totals }: Catalog, ledger: Ledger) {
    this.#totals = totals;
    this.#ledger = ledger;
  }

  /** Nothing while a fact that one of them needs is pending. */
  usesOf(occasion: Occasion, { made, open }: Claims, now: Instant): TotalUse[] | undefined {
    if (open.length > 0) return undefined;
    const list = this.#list?.event === occasion.event ? this.#list : undefined;
    return made.map((claim) => {
      const { used, extra } = this.#ledger.balance(claim, now);
      const ahead = list?.now.ahead(claim) ?? 0;
      const recorded = this.#recordedUse(occasion, claim);
      if (recorded !== undefined)
        return { ...claim, used: Math.max(0, recorded.used + extra + ahead - (list?.was.ahead(claim) ?? 0)) };
      this.#workedOut.add(claim.id);
      return { ...claim, used: used + ahead + this.#unsent.before(occasion, claim) };
    });
  }

  /** The later writes of its confirmation reckon with these claims. */
  list({ event, uses }: Occasion, claims: readonly Claim[]): void {
    if (this.#list?.event !== event) this.#list = { event, now: new Reckoning(), was: new Reckoning() };
    this.#list.now.add(claims);
    this.#list.was.add(uses);
  }

  /** A write that is replayed as it happened, without a verdict. It makes no difference to what was recorded. */
  keep(occasion: Occasion, { made, open }: Claims, span: Span): void {
    for (const claim of made) this.#post(claim, 1, 0, span);
    for (const { id, counts } of open) {
      const recorded = this.#isUnchanged(occasion, id) ? occasion.uses.find((use) => use.id === id) : undefined;
      if (recorded !== undefined) this.#post(recorded, 1, 0, span);
      else if (counts) this.#leaveOut(id);
    }
  }

  /** A write that goes in under the tried catalog. `recorded` are the claims with which it really did, in that span. */
  add({ made, open }: Claims, span: Span, recorded: readonly Claim[] = []): void {
    const isSame = (a: Claim, b: Claim): boolean => a.id === b.id && a.by === b.by && a.adds === b.adds;
    for (const claim of made) this.#post(claim, 1, recorded.some((each) => isSame(each, claim)) ? 0 : 1, span);
    this.remove(
      recorded.filter((each) => !made.some((claim) => isSame(each, claim))),
      span,
    );
    for (const { id, counts } of open) if (counts) this.#leaveOut(id);
  }

  /** Claims that the running system counted, and the tried catalog would not have. */
  remove(recorded: readonly Claim[], span: Span): void {
    for (const claim of recorded) this.#post(claim, 0, -1, span);
  }

  uncounted(): ReplayReport["uncounted"] {
    return [...this.#uncounted].flatMap(([total, writes]) => (this.#workedOut.has(total) ? { total, writes } : []));
  }

  #leaveOut(id: string): void {
    this.#uncounted.set(id, (this.#uncounted.get(id) ?? 0) + 1);
  }

  #post(claim: Claim, used: number, extra: number, span: Span): void {
    const total = this.#totals.get(claim.id);
    if (total !== undefined)
      this.#ledger.add(claim, total, { used: used * claim.adds, extra: extra * claim.adds }, span);
  }

  #recordedUse(occasion: Occasion, { id, by }: Claim): TotalUse | undefined {
    return this.#isUnchanged(occasion, id) ? occasion.uses.find((use) => use.id === id && use.by === by) : undefined;
  }

  #isUnchanged({ worlds }: Occasion, id: string): boolean {
    return isDeepStrictEqual(definitionOf(worlds.recorded.totals.get(id)), definitionOf(this.#totals.get(id)));
  }
}

function definitionOf(total: Total | undefined): unknown[] | undefined {
  return total && [total.of.toSorted(), total.sum, total.by, total.withinMs, total.period, total.timeZone];
}
