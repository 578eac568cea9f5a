import type { RunEvent } from "../../model/events.js";
import { CRASH_LOOP } from "../../runtime/state/review.js";
import type { RunState } from "../../runtime/state/run-state.js";
import { Vault } from "../../runtime/vault.js";
import { type LoadedRun, loadRun } from "../../store/load-run.js";
import { isTooLarge } from "../../store/long-runs.js";
import type { RunKey, RunRecord, Store } from "../../store/store.js";

/**
 * The store counts a run's *deaths*: the owners that it has lost since a step of it last completed for the first time, or
 * it was last given up in good order. A process's death counts against all its runs. So from two deaths on a run is a
 * *suspect*, and a process takes one suspect at a time, until that has made progress. The others are not in its hands
 * when it dies, and their counts stand.
 */
const SUSPECT_FROM = 2;
const HALTED_FROM = 5;

export function isSuspect({ deaths }: RunRecord): boolean {
  return deaths >= SUSPECT_FROM && deaths < HALTED_FROM;
}

export function reasonToHalt({ deaths }: RunRecord): string | undefined {
  if (deaths < HALTED_FROM) return undefined;
  return (
    `${deaths} processes in a row died while they drove this run, and no step of it completed meanwhile. ` +
    `It may be what ends them, by running out of memory or through a handler that exits or crashes. ${CHOICES}`
  );
}

const CHOICES = 'Mend the cause and settle it with "retry", or choose "abandon", or cancel it.';

/** A read that is made again after each restart is none. */
export function isProgress(state: RunState, event: RunEvent): boolean {
  const step = event.type === "PLAN_STEP_COMPLETED" ? state.step(event.stepId) : undefined;
  return step?.revision === 1 && step.copyFor === undefined;
}

/** Lets one suspect at a time be driven. */
export class Trials {
  private last: Promise<void> = Promise.resolve();

  /** Resolves to the way to end the trial, once the earlier ones have ended. */
  async begin(): Promise<() => void> {
    const earlier = this.last;
    let end = (): void => undefined;
    this.last = new Promise((resolve) => {
      end = resolve;
    });
    await earlier;
    return end;
  }
}

/** Loads a run that is due. One that does not fit in the heap goes to review, or it would be loaded again for ever. */
export async function loadToDrive(store: Store, key: RunKey): Promise<LoadedRun> {
  try {
    return await loadRun(store, key);
  } catch (error) {
    if (isTooLarge(error)) await haltUnread(store, key, `${error.message} ${CHOICES}`);
    throw error;
  }
}

async function haltUnread(store: Store, key: RunKey, why: string): Promise<void> {
  const stored = await store.record(key);
  if (stored?.secret === undefined || !["RUNNING", "PAUSED"].includes(stored.summary.status)) return;
  const claim = await store.claim(key, stored.head.position);
  if (claim.outcome !== "claimed") return;
  const [vault, at] = [new Vault(stored.secret), Date.now()];
  await store.append({
    lease: claim.lease,
    after: stored.head,
    events: [
      { type: "REVIEW_REQUESTED", at, error: { code: CRASH_LOOP, message: vault.put(why) } },
      { type: "RUN_WAITING", at, status: "REQUIRES_REVIEW" },
    ],
    values: vault.takeUnsaved(),
    documents: [],
    summary: { status: "REQUIRES_REVIEW", health: "BLOCKED", replans: stored.summary.replans },
    acquits: true,
  });
  // Writes may have been in flight, so what it had locked counts as written.
  await store.release(claim.lease);
}
