import type { JournalEvent, ValueRef } from "../../model/events.js";
import { SLICE } from "../../runtime/items/sizes.js";
import type { RunKey, Store, StoredRun } from "../../store/store.js";
import { nextTurn } from "./memory.js";

const STEP_OF_ITEM = /^i(\d+)\./;
const VALUE_REF = /\b[\da-f]{32}\b/g;

/** A run's events and values. Of a long list it has only the steps of the first items, which stand for the rest. */
export async function sampleOfRun(
  store: Store,
  key: RunKey,
): Promise<Pick<StoredRun, "events" | "values"> | undefined> {
  const stored = await store.loadIfShort(key);
  if (stored === undefined || "events" in stored) return stored;
  const events = await sampleEvents(store, key, stored.head.position);
  const wanted = new Set(events.flatMap((event) => JSON.stringify(event).match(VALUE_REF) ?? []));
  const values = new Map<ValueRef, string>();
  for (let after: ValueRef | undefined = ""; after !== undefined; await nextTurn()) {
    const page = await store.pageOfValues(key, after);
    for (const [ref, text] of page) if (wanted.has(ref)) values.set(ref, text);
    after = page.at(-1)?.[0];
  }
  return { events, values };
}

async function sampleEvents(store: Store, key: RunKey, last: number): Promise<JournalEvent[]> {
  const sample: JournalEvent[] = [];
  const outcomes = new Set<string>();
  let hasItems = false;
  for (let after = 0; after < last; await nextTurn()) {
    const page = await store.pageOfEvents(key, after);
    after = page.at(-1)?.position ?? last;
    for (const event of page) {
      hasItems ||= event.type === "ITEMS_FOUND";
      if (!hasItems) {
        sample.push(event);
      } else if (event.type === "CONFIRMATION_REQUESTED") {
        const writes = new Map(event.writes.map((write) => [write.capabilityId, write]));
        sample.push({ ...event, writes: [...writes.values()], later: [] });
      } else if (event.type === "ITEM_ENDED") {
        // One of each, so that the run's outcome is judged as it would be on all.
        if (!outcomes.has(event.outcome)) sample.push(event);
        outcomes.add(event.outcome);
      } else if (event.type !== "ITEMS_FOUND" && itemOf(event) < SLICE) {
        sample.push(event);
      }
    }
  }
  return sample;
}

/** -1 for an event of the run's own. */
function itemOf(event: JournalEvent): number {
  if ("item" in event && event.item !== undefined) return event.item;
  const stepId = "stepIds" in event ? event.stepIds[0] : "stepId" in event ? event.stepId : undefined;
  return Number(STEP_OF_ITEM.exec(stepId ?? "")?.[1] ?? -1);
}
