import { RumoError } from "../model/diagnostic.js";
import { hasEnded, RUN_STATUSES } from "../model/run.js";
import { choiceOption, invalidOption, nameOption, numberOption, tenantOf } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import type { Identity } from "../operations/options.js";
import { viewRun } from "../runtime/view/run.js";
import { type LoadedRun, loadRun, runNotFound } from "../store/load-run.js";
import type { RunKey, Store } from "../store/store.js";
import type { RunOperations } from "./run-operations.js";

type LookingBack = Pick<RunOperations, "runs" | "show" | "events" | "erase">;

async function locate(workspace: Workspace, runId: string, identity: Identity | undefined): Promise<[Store, RunKey]> {
  const key = { tenant: tenantOf(identity), runId: nameOption("runId", runId) };
  const memory = await workspace.memoryIfAny();
  if (memory === undefined) throw runNotFound(runId);
  return [memory.store, key];
}

export async function loadNamedRun(
  workspace: Workspace,
  runId: string,
  identity: Identity | undefined,
): Promise<LoadedRun> {
  return loadRun(...(await locate(workspace, runId, identity)));
}

async function eraseRuns(
  store: Store,
  tenant: string,
  which: Parameters<Store["erase"]>[1],
): ReturnType<LookingBack["erase"]> {
  const erased = await store.erase(tenant, which);
  const { eraseRunMessages } = await import("../learning/events/erase.js");
  await eraseRunMessages({ store, tenant }, erased);
  const { eraseConversations } = await import("../chat/erasure.js");
  const runIds = which.runId === undefined ? erased : [which.runId];
  const conversations = await eraseConversations(store, tenant, { runIds, savedBefore: which.endedBefore });
  return conversations === 0 ? { erased } : { erased, conversations };
}

/** The operations that need no catalog, and create no store. */
export function lookingBackOperations(workspace: Workspace): LookingBack {
  return {
    async runs(options = {}) {
      const filter = {
        status: options.status === undefined ? undefined : choiceOption("status", options.status, RUN_STATUSES),
        goalId: options.goal,
        user: options.requester,
        limit: options.limit === undefined ? undefined : numberOption("limit", options.limit),
        cursor: options.cursor,
      };
      const tenant = tenantOf(options);
      return (await workspace.memoryIfAny())?.store.list(tenant, filter) ?? { runs: [] };
    },

    async show(runId, options) {
      const { state, vault } = await loadNamedRun(workspace, runId, options);
      return viewRun(state, vault);
    },

    async events(runId, options) {
      const [store, key] = await locate(workspace, runId, options);
      if ((await store.summary(key)) === undefined) throw runNotFound(runId);
      return { events: await store.events(key, numberOption("after", options?.after ?? 0)) };
    },

    async erase(options) {
      const { runId, olderThanMs } = options;
      if ((runId === undefined) === (olderThanMs === undefined))
        throw invalidOption("runId", 'or "olderThanMs" is needed, and not both');
      if (runId === undefined) {
        const endedBefore = Date.now() - numberOption("olderThanMs", olderThanMs) + 1;
        const store = (await workspace.memoryIfAny())?.store;
        return store === undefined ? { erased: [] } : eraseRuns(store, tenantOf(options), { endedBefore });
      }
      const [store, key] = await locate(workspace, runId, options);
      const summary = await store.summary(key);
      if (summary === undefined) throw runNotFound(runId);
      if (!hasEnded(summary.status)) {
        throw new RumoError(
          "conflict",
          "RUN_NOT_ENDED",
          `Run ${runId} is ${summary.status}, and needs its values. End it first.`,
        );
      }
      return eraseRuns(store, key.tenant, { runId });
    },
  };
}
