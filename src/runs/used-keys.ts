import { requestDigest } from "../engines/request-digest.js";
import { RumoError } from "../model/diagnostic.js";
import type { Run } from "../model/run.js";
import type { NewRun } from "../runtime/machine.js";
import { requesterDigest, viewPruned } from "../store/pruned-run.js";
import type { Tombstone } from "../store/pruning.js";
import type { Store } from "../store/store.js";

/** What makes two requests under one key the same request. */
export type KeyedRequest = Pick<NewRun, "goalId" | "principal" | "inputs">;

export function keyReused(): RumoError {
  const message = "That key has started a run with another goal, input or user. Use a new key for a new request.";
  return new RumoError("conflict", "KEY_REUSED", message);
}

/** What is left of the pruned run that has this key. It throws unless the request is the same. */
export async function prunedRunWithKey(
  store: Store,
  tombstone: Tombstone,
  key: string,
  { goalId, principal: { tenant, user }, inputs }: KeyedRequest,
  asked: unknown,
): Promise<Run> {
  if (tombstone.requestDigest === undefined) {
    const message = "That key has started a run that is now pruned, so nothing shows that this is the same request.";
    throw new RumoError("conflict", "KEY_REUSED", message);
  }
  const secret = await store.tenantSecret(tenant);
  const isSame =
    tombstone.summary.goalId === goalId &&
    tombstone.requesterDigest === requesterDigest(secret, user) &&
    tombstone.requestDigest === requestDigest(secret, key, asked ?? inputs);
  if (!isSame) throw keyReused();
  return viewPruned(tombstone, user);
}
