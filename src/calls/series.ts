import { inputDigest } from "../engines/request-digest.js";
import { canonicalText } from "../model/codec.js";
import { RumoError } from "../model/diagnostic.js";
import { keyedDigest } from "../model/digest.js";
import { DEFAULT_LIMITS } from "../model/limits.js";
import { hasEnded, type Run, wasCarriedOut } from "../model/run.js";
import { identityOfTool } from "../model/tool-call.js";
import type { Context, PlannedRun } from "../operations/context.js";
import type { FiledCall } from "../store/call-index.js";
import { ownFiledCall, showEvenIfPruned } from "../store/pruned-run.js";
import type { Store } from "../store/store.js";
import type { Call } from "./call.js";
import { Evidence, type Receipt } from "./conversation.js";
import { formerRunOf } from "./format-1.js";
import { notTheSameCall } from "./own-run.js";

/** How far back a series is searched for results that look the same, so that a long one costs no more. */
const MOST_LOOKALIKES = 200;

/** Where a call belongs: with an earlier run, or at a free place. */
export interface Place {
  ordinal: number;
  /** The run that is there. */
  joins?: string;
}

/** The caller has been given this run's ending. */
export function noteTold(store: Store, run: Run, receipt?: Receipt): Promise<void> {
  const told = { at: Date.now(), struck: wroteNothing(run), receipt: receipt && encode(receipt) };
  return store.calls.noteTold(run, told);
}

function wroteNothing({ writes }: Run): boolean {
  return writes.every(({ outcome }) => outcome === "compensated");
}

/** The runs of alike writes, in order, as one call finds them. */
export class Series {
  readonly id: string;
  /** Shared by the series that differ only in their input. */
  readonly family: string;
  readonly #store: Store;
  readonly #call: Call;
  readonly #secret: string;
  readonly #windowMs: number;
  #evidence: Evidence | undefined;

  private constructor(store: Store, call: Call, secret: string, windowMs: number) {
    this.#store = store;
    this.#call = call;
    this.#secret = secret;
    this.#windowMs = windowMs;
    const { principal, scope, toolId, tool, origin, input } = call;
    const family = [principal.user, scope ?? null, identityOfTool(toolId) ?? [tool, origin ?? null]];
    this.family = keyedDigest(secret, canonicalText(family));
    // Keyed, since the digest of a short input could be guessed.
    this.id = keyedDigest(secret, canonicalText([...family, input]));
  }

  static async of({ storage, catalogs }: Context, call: Call): Promise<Series> {
    const { store } = await storage.memory();
    const { repeatWindowMs } = catalogs.inForceIfAny?.catalog.limits ?? DEFAULT_LIMITS;
    return new Series(store, call, await store.tenantSecret(call.principal.tenant), repeatWindowMs);
  }

  async latest(): Promise<FiledCall | undefined> {
    const { calls } = this.#store;
    const [latest, hasFormer] = await Promise.all([
      calls.at(this.#tenant, this.id),
      calls.hasFormerCalls(this.#tenant),
    ]);
    return latest ?? (hasFormer ? this.#former() : undefined);
  }

  async placeOfCall(): Promise<Place> {
    const { repeatOf } = this.#call;
    if (repeatOf !== undefined) return this.#placeAfter(repeatOf);
    for (;;) {
      const latest = await this.latest();
      if (latest === undefined) return { ordinal: 1 };
      if (!hasEnded(latest.status)) return at(latest);
      const isKnown = this.#isKnown(latest);
      if (!isKnown && !this.#isRepeatable(latest)) return at(latest);
      // Only a run that wrote has a receipt.
      if (latest.receipt !== undefined) return { ordinal: latest.ordinal + 1 };

      const run = await this.#show(latest);
      if (!isKnown && run.writes.some(({ outcome }) => outcome === "inDoubt")) return at(latest);
      if (!wroteNothing(run)) return { ordinal: latest.ordinal + 1 };
      await noteTold(this.#store, run);
    }
  }

  /** Latest first: the runs of its family that an approver made into this write. */
  amendedInto(planned: PlannedRun): Promise<FiledCall[]> {
    return this.#store.calls.amendedTo(this.#tenant, this.family, () => this.#digestOf(planned));
  }

  /**
   * A model that hears of an approver's value may well ask for that value itself. So a call that has a free place joins
   * a run that was amended to its input, until the caller has been told that this call too is a repeat of it.
   */
  async amendedAlike(planned: PlannedRun, amended: readonly FiledCall[]): Promise<string | undefined> {
    const { repeatOf, principal } = this.#call;
    const alike = amended.filter(({ struck }) => !struck);
    if (repeatOf !== undefined) {
      const named = await ownFiledCall(this.#store, { tenant: this.#tenant, runId: repeatOf }, principal.user);
      if (!this.isAmendedKin(named)) return undefined;
      if (!named.amendedTo.includes(this.#digestOf(planned))) throw notTheSameCall(repeatOf);
      // Its successor may have been asked with the first input, and amended in turn.
      return alike.find(({ series, order }) => series === named.series && order > named.order)?.runId;
    }
    if (alike.length === 0) return undefined;
    const latest = await this.latest();
    const standing = alike.filter(({ status }) => !hasEnded(status));
    const [last] = alike.filter(({ order }) => order > (latest?.order ?? 0));
    // A run that was started before the latest may have been amended after it.
    const named = new Set(this.#shown()?.namedRuns);
    const heardOf = alike.filter((run) => run === last || named.has(run.runId));
    const unknown = heardOf.find(
      (run) => !this.#hasLapsed(run) && !this.#isRepeatable(run) && !this.#shown()?.showsRepeatOf(run.runId),
    );
    return (standing[0] ?? unknown)?.runId;
  }

  /** Whether a person has rejected or cancelled this write, as it was asked or as it was amended, and none has followed. */
  async wasStopped({ ordinal }: Place, amended: readonly FiledCall[]): Promise<boolean> {
    const { calls } = this.#store;
    if (await calls.wasStoppedAt(this.#tenant, this.id, ordinal)) return true;
    const stopped = amended.find(({ status }) => status === "CANCELLED");
    if (stopped === undefined) return false;
    return ordinal === 1 || stopped.order > ((await calls.at(this.#tenant, this.id))?.order ?? 0);
  }

  /** Whether it was asked for with another input, and an approver may have made it this call. */
  isAmendedKin({ series, family, amendedTo }: FiledCall): boolean {
    return series !== this.id && family === this.family && amendedTo.length > 0;
  }

  /** For the call that started this run, which is about to be given its bare result. */
  async receiptFor(run: Run, ordinal: number): Promise<Receipt | undefined> {
    const { conversation, repeatable } = this.#call;
    const evidence = !repeatable && conversation?.outputOf && wasCarriedOut(run) ? this.#shown() : undefined;
    if (evidence === undefined) return undefined;
    const mark = evidence.markOf(conversation?.callId, await conversation?.outputOf?.(run));
    if (ordinal === 1) return { mark, count: evidence.countOf({ mark }) + 1 };
    const which = { from: ordinal - MOST_LOOKALIKES, runIds: evidence.namedRuns, mark };
    const related = await this.#store.calls.among(this.#tenant, this.id, which);
    const earlier = related.filter((other) => other.ordinal < ordinal);
    const marked = earlier.filter((other) => decode(other.receipt)?.mark === mark);
    if (marked.length === 0 && evidence.countOf({ mark }) === 0) return { mark, count: 1 };

    const named = new Set(evidence.namedRuns);
    const anchor = earlier.findLast(({ runId }) => named.has(runId));
    const after = anchor?.runId;
    const given = marked.filter((other) => other.ordinal > (anchor?.ordinal ?? 0)).length;
    return { mark, after, count: Math.max(given, evidence.countOf({ mark, after })) + 1 };
  }

  get #tenant(): string {
    return this.#call.principal.tenant;
  }

  #digestOf({ run: { principal, goalId, inputs } }: PlannedRun): string {
    return inputDigest(this.#secret, principal.user, goalId, inputs);
  }

  /** A run has one successor, and naming it again joins that. */
  async #placeAfter(runId: string): Promise<Place> {
    const named = await ownFiledCall(this.#store, { tenant: this.#tenant, runId }, this.#call.principal.user);
    const isKin = this.isAmendedKin(named);
    if (named.series !== this.id && !isKin && (await this.#former())?.runId !== runId) throw notTheSameCall(runId);
    if (!hasEnded(named.status)) {
      const message = `Run ${runId} has not ended: it is ${named.status}. So it cannot be repeated, and nothing was done.`;
      throw new RumoError("conflict", "RUN_NOT_ENDED", message);
    }
    const run = await this.#show(named);
    await noteTold(this.#store, run);
    if (isKin) {
      const latest = await this.#store.calls.at(this.#tenant, this.id);
      const isSuccessor = latest !== undefined && (latest.order > named.order || !hasEnded(latest.status));
      return isSuccessor ? at(latest) : { ordinal: (latest?.ordinal ?? 0) + 1 };
    }
    // A run that wrote nothing has just given its place up.
    const ordinal = Math.max(1, wroteNothing(run) ? named.ordinal : named.ordinal + 1);
    const successor = await this.#store.calls.at(this.#tenant, this.id, ordinal);
    return successor === undefined ? { ordinal } : at(successor);
  }

  #former(): Promise<FiledCall | undefined> {
    return formerRunOf(this.#store, this.#call, { evidence: () => this.#shown(), windowMs: this.#windowMs });
  }

  #isKnown(ended: FiledCall): boolean {
    return this.#hasLapsed(ended) || this.#shown()?.showsEnding(ended.runId, decode(ended.receipt)) === true;
  }

  /** A caller must hear of an amendment before its next call undoes it. */
  #isRepeatable({ amendedTo, toldAt }: FiledCall): boolean {
    return this.#call.repeatable === true && (amendedTo.length === 0 || toldAt !== undefined);
  }

  #hasLapsed({ toldAt }: FiledCall): boolean {
    return this.#call.scope === undefined && toldAt !== undefined && Date.now() - toldAt >= this.#windowMs;
  }

  #shown(): Evidence | undefined {
    const { conversation, tool, input } = this.#call;
    this.#evidence ??=
      conversation && new Evidence(conversation, tool, input, (text) => keyedDigest(this.#secret, text));
    return this.#evidence;
  }

  #show({ runId }: FiledCall): Promise<Run> {
    return showEvenIfPruned(this.#store, { tenant: this.#tenant, runId }, this.#call.principal.user);
  }
}

function at({ runId, ordinal }: FiledCall): Place {
  return { ordinal, joins: runId };
}

/** The mark comes first, so that the store can find receipts by it. */
function encode({ mark, count, after }: Receipt): string {
  return [mark, count, after].filter((part) => part !== undefined).join(" ");
}

function decode(text: string | undefined): Receipt | undefined {
  const [mark, count, after] = text?.split(" ") ?? [];
  return mark === undefined ? undefined : { mark, count: Number(count), after };
}
