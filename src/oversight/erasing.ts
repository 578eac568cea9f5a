import { eraseConversations } from "../chat/erasure.js";
import type { LearningContext } from "../learning/advisers.js";
import { type Erased, eraseEndedBefore, eraseRunMessages, eraseUser } from "../learning/events/erase.js";
import { Intake } from "../learning/events/intake.js";
import { lookBack } from "../learning/task-memory.js";
import { RumoError } from "../model/diagnostic.js";
import { hasEnded } from "../model/run.js";
import type { Context } from "../operations/context.js";
import { type Identity, invalidOption, tenantOf } from "../operations/identity.js";
import { locate } from "../runs/reading.js";
import { runNotFound } from "../store/load-run.js";
import type { Store } from "../store/store.js";

/** `conversations` counts those of `rumo chat` that went with the runs, if any did. */
interface ErasedRuns {
  erased: readonly string[];
  conversations?: number;
}

type OlderThan = Identity & { olderThanMs?: number | undefined };

export async function eraseRuns(
  context: Context,
  options: OlderThan & { runId?: string | undefined },
): Promise<ErasedRuns> {
  const { runId } = options;
  const endedBefore = cutOffUnless("runId", runId, options);
  if (runId === undefined) {
    const store = (await context.storage.memoryIfAny())?.store;
    return store === undefined ? { erased: [] } : erase(store, tenantOf(options), { endedBefore });
  }
  const [store, key] = await locate(context, runId, options);
  const summary = await store.summary(key);
  if (summary === undefined) throw runNotFound(runId);
  if (hasEnded(summary.status)) return erase(store, key.tenant, { runId });
  const message = `Run ${runId} is ${summary.status}, and needs its values. End it first.`;
  throw new RumoError("conflict", "RUN_NOT_ENDED", message);
}

/** `runs`: the subject's ended runs, whose values were erased too. */
export async function eraseTasks(
  context: LearningContext,
  options: OlderThan & { subject?: string | undefined },
): Promise<Erased & { runs: readonly string[] }> {
  const { subject: user } = options;
  const endedBefore = cutOffUnless("subject", user, options);
  const memory = await lookBack(context, options);
  const { store, tenant } = memory;
  if (user === undefined) return { ...(await eraseEndedBefore(memory, endedBefore)), runs: [] };
  const erased = await eraseUser(memory, (await Intake.open(memory)).redactor.identifier(user));
  await eraseConversations(store, tenant, { user });
  return { ...erased, runs: await store.erase(tenant, { user }) };
}

/** The time that `olderThanMs` names. It throws unless either that or the other option is given. */
function cutOffUnless(option: string, value: unknown, { olderThanMs }: OlderThan): number {
  if ((value === undefined) !== (olderThanMs === undefined)) return Date.now() - (olderThanMs ?? 0) + 1;
  throw invalidOption(option, 'or "olderThanMs" is needed, and not both');
}

async function erase(store: Store, tenant: string, which: Parameters<Store["erase"]>[1]): Promise<ErasedRuns> {
  const erased = await store.erase(tenant, which);
  await eraseRunMessages({ store, tenant }, erased);
  const runIds = which.runId === undefined ? erased : [which.runId];
  const conversations = await eraseConversations(store, tenant, { runIds, savedBefore: which.endedBefore });
  return conversations === 0 ? { erased } : { erased, conversations };
}
