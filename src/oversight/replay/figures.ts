import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../../model/catalog.js";
import type { RunEvent } from "../../model/events.js";
import { DEFAULT_LIMITS } from "../../model/limits.js";
import type { Claim, StepTotal, Total, TotalUse } from "../../model/total.js";
import { windowStart } from "../../planner/time/window.js";
import { keyOf } from "../../runtime/totals/recall.js";
import { Reckoning } from "../../runtime/totals/uses.js";
import type { Claims } from "./claims.js";
import type { Balance, Ledger, Span } from "./ledger.js";
import type { Occasion } from "./occasion.js";
import type { ReplayReport } from "./report.js";
import type { Instant } from "./scratch.js";
import { UnsentWrites } from "./unsent-writes.js";
import type { Worlds } from "./worlds.js";

/** The totals at a checkpoint, for writes that are judged ahead of their turn. */
export interface Outlook {
  /** By `keyOf`: what the running system had counted without them. A figure from a later time is not exact. */
  recorded: ReadonlyMap<string, { used: number; isExact: boolean }>;
  /** What those judged so far add, and the part of that which may not be sent. */
  ahead: Reckoning;
  doubtful: Reckoning;
}

/** Of the earlier items that a denial reckoned with, what those add that are now denied, and those that may be. */
export interface Dropped {
  dropped: Reckoning;
  doubtful: Reckoning;
  /** Of those that were denied after it. They may have been waiting for a figure, and so not in the recorded one. */
  overtaken: Reckoning;
}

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
  readonly #boundless = new Set<string>();
  #differ = false;
  #beforeDenial: (Dropped & { event: RunEvent }) | undefined;

  constructor({ totals }: Catalog, ledger: Ledger) {
    this.#totals = totals;
    this.#ledger = ledger;
  }

  /** Whether a run had the very rules that are tried, and no decision has changed a total so far. */
  areAsRecorded({ recorded, tried }: Worlds): boolean {
    return !this.#differ && recorded.digests.whole() === tried.catalog.digests.whole();
  }

  /** The likeliest figures, and then the extremes if they are in doubt. Nothing while a fact that one needs is pending. */
  possibleUses(occasion: Occasion, { made, open }: Claims, now: Instant, outlook?: Outlook): TotalUse[][] {
    if (open.length > 0) return [];
    const items =
      this.#beforeDenial?.event === occasion.event && occasion.was.verdict === "DENY" ? this.#beforeDenial : undefined;
    const ranges = made.map((claim) => {
      const balance = this.#ledger.balance(claim, now);
      const dropped = items?.dropped.ahead(claim) ?? 0;
      const figures = outlook
        ? this.#foreseenOf(occasion, claim, balance, outlook)
        : [this.#usedOf(occasion, claim, balance)];
      const [used = 0, other = used] = figures.map((figure) => Math.max(0, figure - dropped));
      const doubtful = (outlook?.doubtful.ahead(claim) ?? 0) + (items?.doubtful.ahead(claim) ?? 0);
      const least = Math.min(used, other) - balance.less - doubtful;
      const greatest = Math.max(used, other) + balance.more + (items?.overtaken.ahead(claim) ?? 0);
      const isBoundless = this.#boundless.has(claim.id) && this.#ledger.balance(anyAmountOf(claim), now).more > 0;
      const most = Number.MAX_SAFE_INTEGER - claim.adds;
      const [low, high] = isBoundless ? [0, most] : [Math.max(0, least), greatest];
      return { claim, used, low, high };
    });
    const isSure = ranges.every(({ low, high }) => low === high);
    const kinds = isSure ? (["used"] as const) : (["used", "low", "high"] as const);
    return kinds.map((kind) => ranges.map((range) => ({ ...range.claim, used: range[kind] })));
  }

  #usedOf(occasion: Occasion, claim: Claim, { used, extra }: Balance): number {
    const list = this.#list?.event === occasion.event ? this.#list : undefined;
    const ahead = list?.now.ahead(claim) ?? 0;
    const recorded = this.#recordedUse(occasion, claim);
    if (recorded !== undefined) return Math.max(0, recorded.used + extra + ahead - (list?.was.ahead(claim) ?? 0));
    this.#workedOut.add(claim.id);
    return used + ahead + this.#unsent.before(occasion, claim);
  }

  /** Where the recorded figure is not exact, the truth lies between that and the one that is worked out. */
  #foreseenOf(occasion: Occasion, claim: Claim, { used, extra }: Balance, outlook: Outlook): number[] {
    const ahead = outlook.ahead.ahead(claim);
    const recorded = this.#isUnchanged(occasion, claim.id) ? outlook.recorded.get(keyOf(claim)) : undefined;
    const workedOut = used + ahead + this.#unsent.ofEarlierItems(occasion, claim);
    if (recorded !== undefined) {
      const figure = Math.max(0, recorded.used + extra + ahead);
      return recorded.isExact ? [figure] : [figure, workedOut];
    }
    this.#workedOut.add(claim.id);
    return [workedOut];
  }

  unsentBefore(denial: Occasion, claim: Claim): number {
    return this.#unsent.before(denial, claim);
  }

  dropBefore({ event }: Occasion, items: Dropped): void {
    this.#beforeDenial = { ...items, event };
  }

  /** The later writes of its confirmation reckon with these claims. */
  list({ event, uses }: Occasion, claims: readonly Claim[]): void {
    if (this.#list?.event !== event) this.#list = { event, now: new Reckoning(), was: new Reckoning() };
    this.#list.now.add(claims);
    this.#list.was.add(uses);
  }

  unlist(claims: readonly Claim[]): void {
    this.#list?.now.add(claims, -1);
  }

  endList(): void {
    this.#list = undefined;
  }

  /** A write that is counted and might not be (`less`), or the other way round (`more`). */
  doubt({ made, open }: Claims, side: "less" | "more", span: Span): void {
    for (const claim of made) this.#change(claim, { [side]: claim.adds }, span);
    for (const total of open) this.#unbound(total, span);
  }

  /** Undoes `add`, for a write that would not have gone after all. */
  takeBack({ made }: Claims, span: Span): void {
    for (const claim of made) this.#post(claim, -1, -1, span);
  }

  /** A write that is replayed as it happened, without a verdict. It makes no difference to what was recorded. */
  keep(occasion: Occasion, { made, open }: Claims, span: Span): void {
    for (const claim of made) this.#post(claim, 1, 0, span);
    for (const total of open) {
      const { id, counts } = total;
      if (!occasion.erased) this.#unbound(total, span);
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
    for (const total of open) {
      if (total.counts) this.#leaveOut(total.id);
      this.#unbound(total, span);
    }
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
    this.#change(claim, { used: used * claim.adds, extra: extra * claim.adds }, span);
  }

  #change(claim: Claim, change: Partial<Balance>, span: Span): void {
    const total = this.#totals.get(claim.id);
    this.#differ ||= Boolean(change.extra || change.less || change.more);
    if (total !== undefined) this.#ledger.add(claim, total, change, span);
  }

  /** For a write whose amount or `by` is not known. */
  #unbound(total: StepTotal, span: Span): void {
    if (!total.counts) return;
    this.#boundless.add(total.id);
    this.#ledger.add(anyAmountOf(total), total, { more: 1 }, span);
  }

  #recordedUse(occasion: Occasion, { id, by }: Claim): TotalUse | undefined {
    return this.#isUnchanged(occasion, id) ? occasion.uses.find((use) => use.id === id && use.by === by) : undefined;
  }

  #isUnchanged({ worlds }: Occasion, id: string): boolean {
    return isDeepStrictEqual(definitionOf(worlds.recorded.totals.get(id)), definitionOf(this.#totals.get(id)));
  }
}

/** The ledger's count of the writes in a total whose amount or `by` is not known. */
function anyAmountOf({ id }: Pick<Total, "id">): Pick<Claim, "id" | "by"> {
  return { id: "", by: id };
}

function definitionOf(total: Total | undefined): unknown[] | undefined {
  return total && [total.of.toSorted(), total.sum, total.by, total.withinMs, total.period, total.timeZone];
}
