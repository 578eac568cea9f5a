import type { Workspace } from "../../operations/context.js";
import type { LocalEngine } from "../local/engine.js";
import { TemporalEngine } from "./engine.js";
import type { TemporalSettings } from "./options.js";
import { Waker } from "./waker.js";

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
      const catalog = workspace.compiledIfAny?.catalog;
      return catalog?.tenants.get(tenant)?.quota?.share ?? catalog?.limits.quota?.share ?? 1;
    },
    // It sweeps only when `recover` is called, and then the caller means now.
    graceMs: 0,
    onError: (error, run) => workspace.report(error, run),
  });
  return new TemporalEngine(local, store, waker);
}
