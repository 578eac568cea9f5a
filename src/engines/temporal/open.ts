import type { Catalogs } from "../catalogs.js";
import type { EngineMeans } from "../engine.js";
import { TemporalEngine } from "./engine.js";
import type { TemporalSettings } from "./options.js";
import { Waker } from "./waker.js";

/** The engine of a library that leaves its runs to Temporal workers. */
export async function openTemporalEngine(
  settings: TemporalSettings,
  means: EngineMeans,
  catalogs: Catalogs,
): Promise<TemporalEngine> {
  const waker = await Waker.open(settings, {
    store: means.store,
    shareOf(tenant) {
      const catalog = catalogs.inForceIfAny?.catalog;
      return catalog?.tenants.get(tenant)?.quota?.share ?? catalog?.limits.quota?.share ?? 1;
    },
    // It sweeps only when `recover` is called, and then the caller means now.
    graceMs: 0,
    onError: means.onError,
  });
  return new TemporalEngine(means, waker);
}
