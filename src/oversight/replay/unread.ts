import type { Capability } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import { mayUse } from "./guesses.js";
import type { Occasion } from "./occasion.js";
import { NO_PLAN_KNOWN, type Outcome } from "./report.js";

/**
 * For a write that was denied because reads failed or were denied. The denial stands while those that it still needs
 * would fail again. Nothing if none of them would, so that its own rules decide.
 */
export function denialForUnread(occasion: Occasion): Outcome | undefined {
  const { session, step, was, failedReads } = occasion;
  const failed = [...new Set([session.state.root, step.track])].flatMap((track) => [...(failedReads.get(track) ?? [])]);
  if (failed.length === 0) return was;
  const [then, now] = neededBy(occasion);
  const needed = failed.filter(([id]) => now.has(id) || !then.has(id));
  // A plan from elsewhere may name the read itself.
  if (needed.length < failed.length && step.track.goalId === undefined) return NO_PLAN_KNOWN;
  if (!needed.some(([, failsAgain]) => failsAgain)) return undefined;
  const wanted = new Set([...then.values()].flatMap(({ provides }) => provides));
  const hasNewWay = [...now.values()].some(({ id, provides }) => !then.has(id) && provides.some((f) => wanted.has(f)));
  return hasNewWay || needed.some(([, failsAgain]) => !failsAgain) ? NO_PLAN_KNOWN : was;
}

/** Whether this read's goal needed it, and does so no more. */
export function isNoLongerNeeded(occasion: Occasion): boolean {
  const [then, now] = neededBy(occasion);
  return then.has(occasion.step.capabilityId) && !now.has(occasion.step.capabilityId);
}

type Needed = Map<string, Capability>;

/** All that the run's goal and the write at hand may rest on: as recorded, and under the tried catalog. */
function neededBy({ worlds, session, step }: Occasion): [Needed, Needed] {
  const within = (catalog: Catalog): Needed =>
    mayUse(catalog, [session.state.root.goalId, step.track.goalId], step.isWrite ? step.capabilityId : undefined);
  return [within(worlds.recorded), within(worlds.tried.catalog)];
}
