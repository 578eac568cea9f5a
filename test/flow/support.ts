import type { CatalogDefinition, Rumo, Run } from "../../src/index.js";
import { openForTest } from "../support/context.js";

export const READS = 'permit (principal, action, resource) when { context.effect == "read" };';

/** A Rumo that is closed when the test ends. */
export async function open(
  catalog: string | object,
  options: { db?: string; env?: Record<string, string> } = {},
): Promise<Rumo> {
  return openForTest({ catalog: catalog as CatalogDefinition, db: ":memory:", ...options });
}

/** Approves what the run awaits: as its requester, or as a holder of the role who is named after it. */
export function approve(rumo: Rumo, run: Run, role?: string): Promise<Run> {
  if (run.confirmation === undefined) throw new Error(`The run is ${run.status}: ${run.error?.message}`);
  const who = role === undefined ? { user: run.user } : { user: `a-${role}`, roles: [role] };
  return rumo.approve(run.runId, { fingerprint: run.confirmation.fingerprint, ...who });
}

export async function countEvents(rumo: Rumo, run: Run, type: string): Promise<number> {
  const { events } = await rumo.events(run.runId);
  return events.filter((event) => event.type === type).length;
}

/** A promise that the test settles. */
export function latch(): { opened: Promise<void>; open(): void } {
  let release = (): void => undefined;
  const opened = new Promise<void>((resolve) => {
    release = resolve;
  });
  return { opened, open: release };
}
