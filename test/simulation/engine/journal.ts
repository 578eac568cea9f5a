import type { RunEvent } from "../../../src/model/events.js";
import type { Plan } from "../../../src/model/plan.js";
import { planRefsIn } from "../../../src/runtime/documents.js";
import type { Records } from "../../../src/runtime/protocol.js";
import { replay } from "../../../src/runtime/state/apply.js";
import type { RunState } from "../../../src/runtime/state/run-state.js";
import { Vault } from "../../../src/runtime/vault.js";

export const RUN_ID = "run";
export const SECRET = "s".repeat(32);

/** The disk. Whatever reaches it has been through JSON, and it alone survives a crash. */
export class Journal {
  readonly events: RunEvent[] = [];
  readonly documents = new Map<string, string>();
  readonly plans = new Map<string, Plan>();
  private readonly values = new Map<string, string>();

  /** Returns the events as they were stored. */
  append(records: Records): RunEvent[] {
    const events: RunEvent[] = JSON.parse(JSON.stringify(records.events));
    this.events.push(...events);
    for (const [ref, text] of records.values) this.values.set(ref, text);
    for (const [ref, text] of records.documents) this.documents.set(ref, text);
    for (const ref of planRefsIn(events)) this.plans.set(ref, JSON.parse(this.documents.get(ref) ?? ""));
    return events;
  }

  valueOf(ref: string): unknown {
    return new Vault(SECRET, this.values).get(ref);
  }

  load(): { state: RunState; vault: Vault } {
    return { state: replay(RUN_ID, this.events, new Map(this.plans)), vault: new Vault(SECRET, this.values) };
  }
}
