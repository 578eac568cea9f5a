import { hasDied } from "../owner.js";
import type { Clock, Transaction } from "../sql/driver.js";
import type { OpenedStore } from "./opened-store.js";

/** Columns of `runs`. With no owner, `lease_until` is how long a sleeping run keeps its locks. */
export interface Ownership {
  owner: string | null;
  lease_until: number;
}

/** Written so that no index serves it: PostgreSQL would find one run by reading all of its owner's. */
export const OWNED_BY = "COALESCE(owner, '') = ?";

/** Whether what a run holds or awaits still counts. */
export function stillHolds(opened: OpenedStore, clock: Clock, { owner, lease_until }: Ownership): boolean {
  if (lease_until <= clock.now) return false;
  return owner === null || owner === opened.owner.id || !hasDied(owner);
}

/** Whether an owner whose lease has lapsed may yet renew it. Asking starts its grace. */
export function mayYetRenew({ lapses }: OpenedStore, transaction: Transaction, { owner }: Ownership): boolean {
  if (owner === null || hasDied(owner) || lapses.hasHadGrace(owner)) return false;
  transaction.afterCommit(() => lapses.giveGrace(owner));
  return true;
}

export function isOwned(opened: OpenedStore, clock: Clock, run: Ownership): boolean {
  return run.owner !== null && stillHolds(opened, clock, run);
}
