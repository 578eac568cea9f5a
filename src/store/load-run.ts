import { RumoError } from "../model/diagnostic.js";
import type { Run } from "../model/run.js";
import { planRefsIn } from "../runtime/documents.js";
import { replay } from "../runtime/state/apply.js";
import { Vault } from "../runtime/vault.js";
import { type LoadedRun, loadPlans } from "./loaded-run.js";
import { longRunsOf } from "./long-runs.js";
import { runPruned } from "./pruning.js";
import { showState } from "./show-state.js";
import type { RunKey, Store } from "./store.js";

export { type LoadedRun, loadPlans } from "./loaded-run.js";

export function runNotFound(runId: string): RumoError {
  return new RumoError("notFound", "RUN_NOT_FOUND", `There is no run ${JSON.stringify(runId)} in this tenant.`);
}

export async function loadRun(store: Store, key: RunKey): Promise<LoadedRun> {
  const found = await store.loadIfShort(key);
  if (found === undefined) throw (await store.pruner.find(key)) ? runPruned(key.runId) : runNotFound(key.runId);
  if (!("events" in found)) return (await longRunsOf(store).load(key, found)) ?? loadRun(store, key);
  const { events, values, ...stored } = found;
  const plans = await loadPlans(store, key.tenant, planRefsIn(events));
  const vault = stored.secret === undefined ? undefined : new Vault(stored.secret, values);
  return { stored, state: replay(key.runId, events, plans), vault, story: async () => events };
}

export async function showRun(store: Store, key: RunKey): Promise<Run> {
  const { state, vault } = await loadRun(store, key);
  const { status } = state;
  const run = await showState(state, vault);
  // A long run that this process drives may have moved on meanwhile, to where the disk has yet to follow.
  return run.status === status ? run : showRun(store, key);
}
