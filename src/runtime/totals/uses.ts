import type { Claim, StepTotal, TotalUse } from "../../model/total.js";
import type { StepView } from "../../policy/step.js";
import { claimOn, expressionsOfTotal } from "../../policy/totals.js";
import { isSensitive } from "../confirmation/sensitive.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { keyOf } from "./recall.js";

/** What the writes that are listed before a step will add to each total. */
export class Reckoning {
  readonly #ahead = new Map<string, number>();

  ahead(claim: Claim): number {
    return this.#ahead.get(keyOf(claim)) ?? 0;
  }

  add(claims: readonly Claim[] = [], sign = 1): void {
    for (const claim of claims) this.#ahead.set(keyOf(claim), this.ahead(claim) + sign * claim.adds);
  }
}

type Reading =
  /** `uses` is absent while a fact that one of them needs is still to come. */
  | { uses: readonly TotalUse[] | undefined }
  | { problem: string; id: string }
  /** A figure has been asked for. */
  | "unread";

const NO_USES: Reading = { uses: [] };

export function usesOf(session: Session, step: Step, view: StepView, reckoning: Reckoning | undefined): Reading {
  const { totals } = view.capability;
  if (totals === undefined) return NO_USES;
  if (step.compensates !== undefined) return { uses: usesOfUndoing(session, step, view, totals) };

  const claims: [StepTotal, Claim][] = [];
  for (const total of totals) {
    const claim = claimOn(total, view);
    if (claim !== undefined && "problem" in claim) return { ...claim, id: total.id };
    if (claim !== undefined) claims.push([total, claim]);
  }
  if (claims.length < totals.length) return { uses: undefined };

  const uses = claims.flatMap(([total, claim]) => {
    const known = session.recall.known(claim);
    if (known !== undefined)
      return useOf(session, step, view, total, claim, known.used + (reckoning?.ahead(claim) ?? 0));
    session.recall.want(total, claim.by, step.track);
    return [];
  });
  return uses.length < claims.length ? "unread" : { uses };
}

/** No total holds a compensation back. It counts where it can be read, but not in a total that its write leaves. */
function usesOfUndoing(session: Session, step: Step, view: StepView, totals: readonly StepTotal[]): TotalUse[] {
  const undone = new Set(recordedUses(session, step.compensates).flatMap(({ id, adds }) => (adds > 0 ? id : [])));
  return totals.flatMap((total) => {
    const claim = total.counts && !undone.has(total.id) ? claimOn(total, view) : undefined;
    return claim === undefined || "problem" in claim ? [] : useOf(session, step, view, total, claim, 0);
  });
}

function useOf(session: Session, step: Step, view: StepView, total: StepTotal, claim: Claim, used: number): TotalUse {
  const facts = expressionsOfTotal(total).flatMap((expression) => expression.facts);
  const isSecret = facts.some((name) => isSensitive(session, { step, capability: view.capability }, name));
  return isSecret ? { ...claim, used, sensitive: true } : { ...claim, used };
}

export function totalOf(session: Session, step: Step, { id }: Claim): StepTotal | undefined {
  return session.capabilityOf(step)?.totals?.find((total) => total.id === id);
}

/** Those with which a write went into its totals. */
export function recordedUses({ vault }: Session, write: Step | undefined): readonly TotalUse[] {
  return write?.counted === undefined ? [] : (vault.get(write.counted.uses) as TotalUse[]);
}
