import type { JournalEvent } from "../model/events.js";
import type { Principal } from "../model/principal.js";
import type { Run, RunSummary } from "../model/run.js";
import type { Context } from "../operations/context.js";
import { type Identity, tenantOf } from "../operations/identity.js";
import { type LoadedRun, loadRun, runNotFound, showRun } from "../store/load-run.js";
import { showEvenIfPruned } from "../store/pruned-run.js";
import type { RunKey, Store } from "../store/store.js";
import type { ListOptions } from "./options.js";

// Looking back needs no catalog, and creates no store.

export async function locate(context: Context, runId: string, identity: Identity): Promise<[Store, RunKey]> {
  const memory = await context.storage.memoryIfAny();
  if (memory === undefined) throw runNotFound(runId);
  return [memory.store, { tenant: tenantOf(identity), runId }];
}

export async function loadNamedRun(context: Context, runId: string, identity: Identity): Promise<LoadedRun> {
  return loadRun(...(await locate(context, runId, identity)));
}

export async function show(context: Context, runId: string, identity: Identity): Promise<Run> {
  return showRun(...(await locate(context, runId, identity)));
}

/** Like `show`, but whoever asked for a run that is now pruned is still told how it ended. */
export async function showToRequester(context: Context, runId: string, principal: Principal): Promise<Run> {
  return showEvenIfPruned(...(await locate(context, runId, principal)), principal.user);
}

export async function listRuns(context: Context, options: ListOptions): Promise<{ runs: RunSummary[]; next?: string }> {
  const { status, goal: goalId, requester: user, limit, cursor } = options;
  const store = (await context.storage.memoryIfAny())?.store;
  return store?.list(tenantOf(options), { status, goalId, user, limit, cursor }) ?? { runs: [] };
}

export async function events(
  context: Context,
  runId: string,
  options: Identity & { after?: number | undefined },
): Promise<{ events: readonly JournalEvent[] }> {
  const [store, key] = await locate(context, runId, options);
  if ((await store.summary(key)) === undefined) throw runNotFound(runId);
  return { events: await store.events(key, options.after) };
}
