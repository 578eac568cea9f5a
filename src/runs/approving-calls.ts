import { RumoError } from "../model/diagnostic.js";
import { hasEnded } from "../model/run.js";
import type { Correction } from "../model/tool-call.js";
import type { Context } from "../operations/context.js";
import { correctionsOf } from "../runtime/view/confirmation.js";
import { ValueReader } from "../runtime/view/values.js";
import { isOfTool } from "../store/call-index.js";
import type { LoadedRun } from "../store/load-run.js";
import { show } from "./reading.js";

/**
 * The earlier writes that approving this run declares not applied, and that are still in doubt. It throws if one has
 * since been found applied, or sent again: the approver is being shown an error that no longer tells the whole story.
 */
export async function correctionsToSettle(context: Context, { state, vault }: LoadedRun): Promise<Correction[]> {
  const open: Correction[] = [];
  for (const correction of correctionsOf(state, new ValueReader(vault)) ?? []) {
    const { status, writes, reviewsFingerprint } = await show(context, correction.runId, state.principal);
    if (reviewsFingerprint === correction.fingerprint) open.push(correction);
    else if (!hasEnded(status) || (status === "COMPLETED" && writes.length > 0)) throw overtaken(correction);
  }
  return open;
}

/** A call that was already waiting when another fell in doubt may be that one in other words, like a call made later. */
export async function refuseIfBlocked(
  context: Context,
  { stored, state }: LoadedRun,
  corrected: readonly Correction[],
): Promise<void> {
  const { tenant, user } = state.principal;
  const asked = new Set(state.openConfirmation?.request.writes.map(({ capabilityId }) => capabilityId));
  const { store } = await context.storage.memory();
  for (const open of stored.lane === undefined ? [] : await store.calls.openIn(tenant, user, stored.lane)) {
    const isOther = open.runId !== state.runId && !corrected.some(({ runId }) => runId === open.runId);
    if (!isOther || !isOfTool(open, stored.tool)) continue;
    const { writes } = await show(context, open.runId, state.principal);
    if (!writes.some(({ outcome, capabilityId }) => outcome === "inDoubt" && asked.has(capabilityId))) continue;
    const message = `An earlier write of this kind is in doubt, and this one could repeat it. Settle run ${open.runId} first.`;
    throw new RumoError("conflict", "BLOCKED", message);
  }
}

function overtaken({ runId }: Correction): RumoError {
  const message = `This was meant to replace the write of run ${runId}, which has since been settled as applied or sent again. Reject it.`;
  return new RumoError("conflict", "ALREADY_SETTLED", message);
}
