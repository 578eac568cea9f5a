import type { LocalEngine } from "../engines/local/engine.js";
import { TemporalEngine } from "../engines/temporal/engine.js";
import type { TemporalSettings } from "../engines/temporal/options.js";
import { Waker } from "../engines/temporal/waker.js";
import type { Workspace } from "./workspace.js";

/** The engine of a library that leaves its runs to a cluster's workers. */
export async function openCluster(
  workspace: Workspace,
  local: LocalEngine,
  settings: TemporalSettings,
): Promise<TemporalEngine> {
  const { store } = await workspace.memory();
  const waker = await Waker.open(settings, {
    store,
    shareOf(tenant) {
      const catalog = workspace.loadedRules?.catalog;
      return catalog?.tenants.get(tenant)?.quota?.share ?? catalog?.limits.quota?.share ?? 1;
    },
    // It sweeps only when `recover` is called, and then the caller means now.
    graceMs: 0,
    onError: (error, run) => workspace.report(error, run),
  });
  return new TemporalEngine(local, store, waker);
}
