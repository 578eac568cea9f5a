import type { RecordStore } from "../../store/store.js";
import { Records } from "../../store/versioned-records.js";

const FORMAT = 1;

/** A group goes to one worker, so a larger one would load the workers unevenly. */
export const LARGEST_GROUP = 100;

export interface Roster {
  format: number;
  runIds: string[];
  isOpen: boolean;
}

/**
 * A roster lists the runs of a group that later runs may join. Joining is one small commit, and Temporal hears nothing of it.
 *
 * The process that starts the group makes the roster first. The worker closes it when it stops looking, and deletes it when
 * every run on it is seen to. Joining and closing each change the revision that they read, so a run that has joined is on
 * the roster that the worker closes, and on the one that the next worker reads if this one dies.
 */
export class Rosters {
  private readonly records: Records<Roster>;

  constructor(store: RecordStore) {
    this.records = new Records(store, "roster", FORMAT);
  }

  async create(tenant: string, id: string, runIds: string[]): Promise<void> {
    await this.records.update(tenant, id, () => rosterOf(runIds));
  }

  /** All of them or none. False if it is closed, gone or has no room. */
  async join(tenant: string, id: string, runIds: readonly string[]): Promise<boolean> {
    const joined = await this.records.update(tenant, id, (roster) => {
      const hasRoom = roster?.isOpen && roster.runIds.length + runIds.length <= LARGEST_GROUP;
      return hasRoom ? rosterOf([...roster.runIds, ...runIds]) : undefined;
    });
    return joined !== undefined;
  }

  read(tenant: string, id: string): Promise<Roster | undefined> {
    return this.records.get(tenant, id);
  }

  /** Returns it as it will stay. */
  close(tenant: string, id: string): Promise<Roster | undefined> {
    return this.records.update(tenant, id, (roster) => (roster?.isOpen ? { ...roster, isOpen: false } : roster));
  }

  delete(tenant: string, id: string): Promise<void> {
    return this.records.delete(tenant, id);
  }
}

function rosterOf(runIds: string[]): Roster {
  return { format: FORMAT, runIds, isOpen: runIds.length < LARGEST_GROUP };
}
