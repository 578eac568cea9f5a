import { matchesGlob } from "../catalog/glob.js";
import type { Capability } from "../model/capability.js";
import { type Catalog, writesReplacedBy } from "../model/catalog.js";
import type { Pause } from "../model/pause.js";
import type { Principal } from "../model/principal.js";
import { sentence } from "../model/text.js";
import { stopAll } from "./items/stop.js";
import type { Session } from "./session.js";
import { isToolCall } from "./state/run-state.js";
import type { Step } from "./state/step.js";
import { recordDenial } from "./steps/denial.js";

export const PAUSED = "PAUSED";

/** The pause, if any, that stops this run's writes of a capability. */
export function pauseOn(session: Session, write: Capability, pauses = session.pauses): Pause | undefined {
  if (pauses.length === 0) return undefined;
  const names = namesForPauses(session.world.catalog, write);
  return pauses.find((pause) => covers(pause, session.state.principal, names));
}

export function covers(
  { capability: glob, requester }: Pause,
  principal: Principal,
  names: readonly string[],
): boolean {
  return (
    (requester === undefined || requester === principal.user || requester === principal.via) &&
    (glob === undefined || names.some((name) => matchesGlob(glob, name)))
  );
}

/** A fallback does the work of the writes that it replaces, so it is paused with them. */
export function namesForPauses(catalog: Catalog, write: Capability): string[] {
  const replaced = [...writesReplacedBy(catalog, write)].flatMap((id) => catalog.capabilities.get(id) ?? []);
  return [...new Set([write, ...replaced].flatMap(({ id, origin, judgedAs }) => [id, origin, judgedAs?.id ?? id]))];
}

export function describePause({ by, reason }: Pause): string {
  return `Writes are paused by ${by}: ${sentence(reason)}`;
}

/**
 * Ends an agent's call that meets a pause, and any run that an agent asked for during one, even if that has been lifted
 * since. So nothing which was asked for meanwhile is done later by itself. One that a person has approved, or that has
 * begun to write, waits like any other run. Returns whether it ended.
 */
export function refusesCall(session: Session, write: Step, capability: Capability): boolean {
  const { state, options, vault } = session;
  const met = options.isCall || isToolCall(state) ? session.pauses : [];
  const whenAsked = state.created.pauses === undefined ? [] : (vault.get(state.created.pauses) as Pause[]);
  const pause = pauseOn(session, capability, [...met, ...whenAsked]);
  if (pause === undefined || state.approvedConfirmations.some(({ grant }) => grant === undefined)) return false;
  if (state.stopping.length > 0) return true;
  for (const step of state.steps.values()) if (step.isWrite && step.sendings > 0) return false;
  const error = session.error(PAUSED, describePause(pause), { stepId: write.id });
  recordDenial(session, write, error, { rules: [`pause:${pause.id}`] });
  stopAll(session, { cause: "halt", error });
  return true;
}
