import { messageOf } from "../model/diagnostic.js";
import type { RumoOptions } from "../operations/context.js";
import type { Store } from "../store/store.js";
import { ObservedEstimates } from "./estimates/observed-estimates.js";
import { LiveReleases } from "./releases/live-releases.js";

/** All that learning gives the planner. */
export interface Advisers {
  estimates: ObservedEstimates | undefined;
  releases: LiveReleases;
}

export function advisersFor(store: Store, options: RumoOptions): Advisers {
  const onError = (error: unknown, tenant: string): void => {
    if (options.onError !== undefined) options.onError(error, { tenant, runId: "" });
    else process.emitWarning(`Learning, in tenant ${tenant}: ${messageOf(error)}`, "RumoWarning");
  };
  return {
    estimates:
      options.estimates === "declared" ? undefined : new ObservedEstimates(store, { clock: () => Date.now(), onError }),
    releases: new LiveReleases(store, onError),
  };
}
