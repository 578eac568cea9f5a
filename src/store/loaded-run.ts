import type { DocumentRef, JournalEvent } from "../model/events.js";
import type { Plan } from "../model/plan.js";
import type { RunState } from "../runtime/state/run-state.js";
import type { Vault } from "../runtime/vault.js";
import type { RunRecord, Store } from "./store.js";

export interface LoadedRun {
  stored: RunRecord;
  /** That of a long list is shared with all its other readers, and may move on. Change it only on a loan. */
  state: RunState;
  /** Absent once the run's values are erased. */
  vault: Vault | undefined;
  /** Its events. Of a long list, those that only tell how an item's steps went as planned are left out. */
  story(): Promise<readonly JournalEvent[]>;
}

export async function loadPlans(
  store: Store,
  tenant: string,
  refs: readonly DocumentRef[],
): Promise<Map<DocumentRef, Plan>> {
  const documents = await store.documents(tenant, refs);
  return new Map([...documents].map(([ref, text]) => [ref, JSON.parse(text) as Plan]));
}
