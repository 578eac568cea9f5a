import type { Principal } from "../model/principal.js";
import type { RunState } from "../runtime/state/run-state.js";
import type { RunKey, Store } from "../store/store.js";
import { Records } from "../store/versioned-records.js";

const FORMAT = 1;

export interface Consent {
  format: number;
  by: Principal;
  /** The length of the run's journal when it was given. */
  position: number;
}

/** Carries a caller's `yes` to whichever process drives the run. It goes through the store: a signal carries no authority. */
export class Consents {
  private readonly records: Records<Consent>;

  constructor(store: Store) {
    this.records = new Records(store, "consent", FORMAT);
  }

  async give({ tenant, runId }: RunKey, by: Principal, position: number): Promise<void> {
    await this.records.update(tenant, runId, () => ({ format: FORMAT, by, position }));
  }

  /** Has a new run's `yes` on disk before the run is, because any process may take it, also after a restart. */
  async before<Stored>(key: RunKey, by: Principal | undefined, store: () => Promise<Stored>): Promise<Stored> {
    if (by === undefined) return store();
    await this.give(key, by, 0);
    try {
      return await store();
    } catch (error) {
      await this.forget(key).catch(() => undefined);
      throw error;
    }
  }

  find({ tenant, runId }: RunKey): Promise<Consent | undefined> {
    return this.records.get(tenant, runId);
  }

  forget({ tenant, runId }: RunKey): Promise<void> {
    return this.records.delete(tenant, runId);
  }
}

/** As on one machine, a `yes` lasts until the run next waits for a person. */
export function approverOf(
  consent: Consent | undefined,
  { landmarks }: Pick<RunState, "landmarks">,
): Principal | undefined {
  if (consent === undefined) return undefined;
  const hasWaited = landmarks.some(
    ({ position, event }) => position > consent.position && event.type === "RUN_WAITING",
  );
  return hasWaited ? undefined : consent.by;
}
