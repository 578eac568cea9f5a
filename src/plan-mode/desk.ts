import type { Principal } from "../model/principal.js";
import { type RecordStore, Records } from "../store/versioned-records.js";
import type { Checklist } from "./checklist.js";

/** Where one plan is kept: that of a user's conversation, or with none named, the one that the user's agents share. */
export class Desk {
  readonly #records: Records<Checklist>;
  readonly #tenant: string;
  readonly #id: string;

  constructor(store: RecordStore, { tenant, user }: Principal, conversation?: string) {
    this.#records = new Records(store, "plan-mode", 1);
    this.#tenant = tenant;
    this.#id = JSON.stringify(conversation === undefined ? [user] : [user, conversation]);
  }

  read(): Promise<Checklist | undefined> {
    return this.#records.get(this.#tenant, this.#id);
  }

  /** If `change` throws, nothing is stored. */
  change(change: (plan: Checklist | undefined) => Checklist): Promise<Checklist> {
    return this.#records.update(this.#tenant, this.#id, change);
  }

  clear(): Promise<void> {
    return this.#records.delete(this.#tenant, this.#id);
  }
}
