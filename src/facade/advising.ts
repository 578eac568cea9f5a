import { ObservedEstimates } from "../learning/estimates/observed-estimates.js";
import { LiveReleases } from "../learning/releases/live-releases.js";
import { messageOf } from "../model/diagnostic.js";
import type { Store } from "../store/store.js";
import type { RumoOptions } from "./workspace.js";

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
