import { RumoError } from "../model/diagnostic.js";
import type { DocumentRef } from "../model/events.js";
import type { Plan } from "../model/plan.js";
import type { Run } from "../model/run.js";
import { planRefsIn } from "../runtime/documents.js";
import { replay } from "../runtime/state/apply.js";
import type { RunState } from "../runtime/state/run-state.js";
import { Vault } from "../runtime/vault.js";
import { viewRun } from "../runtime/view/run.js";
import { runPruned } from "./pruning.js";
import type { RunKey, Store, StoredRun } from "./store.js";

export interface LoadedRun {
  stored: StoredRun;
  state: RunState;
  /** Absent once the run's values are erased. */
  vault: Vault | undefined;
}

export function runNotFound(runId: string): RumoError {
  return new RumoError("notFound", "RUN_NOT_FOUND", `There is no run ${JSON.stringify(runId)} in this tenant.`);
}

export async function loadPlans(
  store: Store,
  tenant: string,
  refs: readonly DocumentRef[],
): Promise<Map<DocumentRef, Plan>> {
  const documents = await store.documents(tenant, refs);
  return new Map([...documents].map(([ref, text]) => [ref, JSON.parse(text) as Plan]));
}

export async function loadRun(store: Store, key: RunKey): Promise<LoadedRun> {
  const stored = await store.load(key);
  if (stored === undefined) throw (await store.pruner.find(key)) ? runPruned(key.runId) : runNotFound(key.runId);
  const plans = await loadPlans(store, key.tenant, planRefsIn(stored.events));
  const vault = stored.secret === undefined ? undefined : new Vault(stored.secret, stored.values);
  return { stored, state: replay(key.runId, stored.events, plans), vault };
}

export async function showRun(store: Store, key: RunKey): Promise<Run> {
  const { state, vault } = await loadRun(store, key);
  return viewRun(state, vault);
}
