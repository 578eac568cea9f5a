import { snapshotCatalog } from "../catalog/snapshot.js";
import type { Catalog } from "../model/catalog.js";
import { sha256 } from "../model/digest.js";
import type { DocumentRef, RunEvent } from "../model/events.js";
import type { Plan } from "../model/plan.js";
import type { ObservedEstimate, PlanningResult } from "../model/planning.js";

export type Document = readonly [ref: DocumentRef, text: string];

// A cached plan is the same object on every hit, so each is serialised and hashed once.
const serialised = new WeakMap<object, Document>();

function memoised(identity: object, serialise: () => string): Document {
  let document = serialised.get(identity);
  if (document === undefined) {
    const text = serialise();
    document = [sha256(text), text];
    serialised.set(identity, document);
  }
  return document;
}

export function planDocument(plan: Plan): Document {
  return memoised(plan, () => JSON.stringify(plan));
}

/** Without its timing, which is in the event, so that equal results are stored once. */
export function planningDocument(planning: PlanningResult): Document {
  return memoised(planning.explanation, () =>
    JSON.stringify({ ...planning, search: { ...planning.search, elapsedMs: 0, cached: false } }),
  );
}

export function estimatesDocument(estimates: readonly ObservedEstimate[]): Document {
  return memoised(estimates, () => JSON.stringify(estimates));
}

export function catalogDocument(catalog: Catalog): Document {
  return memoised(catalog, () => snapshotCatalog(catalog));
}

/** The plans that replaying these events needs. */
export function planRefsIn(events: readonly RunEvent[]): DocumentRef[] {
  const refs = new Set<DocumentRef>();
  for (const event of events) {
    if ("plan" in event) refs.add(event.plan);
  }
  return [...refs];
}
