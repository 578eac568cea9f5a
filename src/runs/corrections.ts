import { RumoError } from "../model/diagnostic.js";
import { hasEnded } from "../model/run.js";
import type { Correction } from "../model/tool-call.js";
import type { Context } from "../operations/context.js";
import { correctionsOf } from "../runtime/view/confirmation.js";
import { ValueReader } from "../runtime/view/values.js";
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

function overtaken({ runId }: Correction): RumoError {
  const message = `This was meant to replace the write of run ${runId}, which has since been settled as applied or sent again. Reject it.`;
  return new RumoError("conflict", "ALREADY_SETTLED", message);
}
