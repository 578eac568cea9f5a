import type { Principal } from "../model/principal.js";
import { hasLostKey } from "./api-keys.js";
import type { Store } from "./store.js";

/** Asks the store afresh each time, but once for all the runs that one commit lets go on. */
export class LostKeys {
  private readonly lookUps = new Map<string, Promise<boolean>>();

  constructor(private readonly store: Store) {}

  /** The ids of these people's keys that have been revoked. */
  async among(people: readonly Principal[]): Promise<ReadonlySet<string>> {
    const holders = people.filter(({ credentialId }) => credentialId !== undefined);
    const isLost = await Promise.all(holders.map((holder) => this.lookUp(holder)));
    return new Set(holders.flatMap(({ credentialId = "" }, index) => (isLost[index] ? [credentialId] : [])));
  }

  private lookUp(holder: Principal): Promise<boolean> {
    if (this.lookUps.size === 0) process.nextTick(() => this.lookUps.clear());
    const name = `${holder.credentialId} ${holder.tenant}`;
    const lookUp = this.lookUps.get(name) ?? hasLostKey(this.store, holder);
    this.lookUps.set(name, lookUp);
    return lookUp;
  }
}
