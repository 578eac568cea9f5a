import type { Memory } from "../engines/conditions.js";
import { messageOf } from "../model/diagnostic.js";
import type { Context } from "../operations/context.js";
import type { RunKey, Store } from "../store/store.js";
import { ObservedEstimates } from "./estimates/observed-estimates.js";
import type { EventBuffer } from "./events/buffer.js";
import { LiveReleases } from "./releases/live-releases.js";

/** All that learning gives the planner. */
export interface Advisers {
  estimates: ObservedEstimates | undefined;
  releases: LiveReleases;
}

interface AdviserOptions {
  estimates?: "observed" | "declared" | undefined;
  onError?: ((error: unknown, run: RunKey) => void) | undefined;
}

/** What learning's operations are given. */
export interface LearningContext extends Context<Memory & Advisers> {
  /** What `learn.record` has taken, and not stored yet. */
  readonly recorded: EventBuffer;
}

export function advisersFor(store: Store, options: AdviserOptions): Advisers {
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
