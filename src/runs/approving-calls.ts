import { RumoError } from "../model/diagnostic.js";
import { hasEnded } from "../model/run.js";
import type { Correction } from "../model/tool-call.js";
import { correctionsOf } from "../runtime/view/confirmation.js";
import { ValueReader } from "../runtime/view/values.js";
import { isOfTool } from "../store/call-index.js";
import { type LoadedRun, loadRun, showRun } from "../store/load-run.js";
import type { RunKey, Store } from "../store/store.js";

/**
 * Throws if what has happened since a call asked could make its write a repeat. It is checked at the approval, and again
 * before the write is sent, which may be much later. Resolves to the earlier writes that the approval declares not
 * applied, and that are still in doubt.
 */
export async function refuseIfOvertaken(store: Store, key: RunKey): Promise<Correction[]> {
  const lane = (await store.calls.find(key))?.lane;
  // Only an agent's write has one, so no other run is replayed for this.
  if (lane === undefined) return [];
  const call = await loadRun(store, key);
  const corrections = await openCorrections(store, call);
  await refuseIfBlocked(store, call, lane, corrections);
  return corrections;
}

/** It throws if one has since been found applied, or sent again: the error that the approver is shown no longer holds. */
async function openCorrections(store: Store, { state, vault }: LoadedRun): Promise<Correction[]> {
  const open: Correction[] = [];
  for (const correction of correctionsOf(state, new ValueReader(vault)) ?? []) {
    const { runId, fingerprint } = correction;
    const { status, writes, reviewsFingerprint } = await showRun(store, { tenant: state.principal.tenant, runId });
    if (reviewsFingerprint === fingerprint) open.push(correction);
    else if (!hasEnded(status) || (status === "COMPLETED" && writes.length > 0)) {
      const message = `This was meant to replace the write of run ${runId}, which has since been settled as applied or sent again.`;
      throw new RumoError("conflict", "ALREADY_SETTLED", message);
    }
  }
  return open;
}

/** A call that was already waiting when another fell in doubt may be that one in other words, like a call made later. */
async function refuseIfBlocked(
  store: Store,
  { stored, state }: LoadedRun,
  lane: string,
  corrected: readonly Correction[],
): Promise<void> {
  const { tenant, user } = state.principal;
  const isApproved = state.status === "RUNNING";
  const confirmation = isApproved ? state.approvedConfirmations.at(-1) : state.openConfirmation;
  const asked = new Set(confirmation?.request.writes.map(({ capabilityId }) => capabilityId));
  for (const open of await store.calls.openIn(tenant, user, lane)) {
    const isOther = open.runId !== state.runId && !corrected.some(({ runId }) => runId === open.runId);
    // Another machine may have crashed. That is reason to put an approval off, but not to fail a call that has one.
    const isInParallel = open.driver !== undefined && (open.driver.isCertain || isApproved);
    if (!isOther || isInParallel || !isOfTool(open, stored.tool)) continue;
    const { writes } = await showRun(store, { tenant, runId: open.runId });
    if (!writes.some(({ outcome, capabilityId }) => outcome === "inDoubt" && asked.has(capabilityId))) continue;
    const message = `An earlier write of this kind may or may not have taken effect, and this one could repeat it. Settle run ${open.runId} first.`;
    throw new RumoError("conflict", "BLOCKED", message);
  }
}
