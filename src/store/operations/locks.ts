import type { Transaction } from "../sql/driver.js";
import { all, first, type InsertTarget, insert, run, type Work } from "../sql/work.js";
import type { LockRequest, LockResult } from "../store.js";
import { type Ownership, stillHolds } from "./liveness.js";
import type { OpenedStore } from "./opened-store.js";
import { evict, leasedRun } from "./ownership.js";
import { writtenSince } from "./resource-writes.js";

const LOCKS: InsertTarget = { table: "locks", columns: ["tenant", "resource", "run", "place"] };
const HELD = 0;
const LAST = Number.MAX_SAFE_INTEGER;

const FIRST_AHEAD = `SELECT runs.id, runs.owner, runs.lease_until FROM locks JOIN runs ON runs.id = locks.run
  WHERE locks.tenant = ? AND locks.resource = ? AND locks.place < ? ORDER BY locks.place LIMIT 1`;

/** A run waits with one place for all of its resources, so the queues agree and none can deadlock. */
export function* lockResources(opened: OpenedStore, transaction: Transaction, request: LockRequest): Work<LockResult> {
  const { tenant } = request.lease;
  const id = yield* leasedRun(opened, request.lease);
  if (id === undefined) return { granted: false };

  const wanted = new Set(request.resources);
  const own = yield* all<{ resource: string; place: number }>("SELECT resource, place FROM locks WHERE run = ?", id);
  const ownPlace = own[0]?.place ?? LAST;
  const held = new Set(ownPlace === HELD ? own.map((row) => row.resource) : []);
  const queuePlace = ownPlace === HELD ? LAST : ownPlace;

  let granted = true;
  for (const resource of wanted) {
    granted = held.has(resource) || (yield* isFirst(opened, transaction, tenant, resource, queuePlace));
    if (!granted) break;
  }

  if (!granted && request.ifFree) return { granted };

  let place = granted ? HELD : queuePlace;
  if (place === LAST) place = yield* nextPlace(tenant);
  const dropsSome = own.some((row) => !wanted.has(row.resource));
  if (place !== ownPlace || dropsSome || own.length !== wanted.size) {
    if (own.length > 0) yield* run("DELETE FROM locks WHERE run = ?", id);
    yield* insert(
      LOCKS,
      [...wanted].flatMap((resource) => [tenant, resource, id, place]),
    );
  }
  if (dropsSome || (held.size > 0 && !granted)) transaction.afterCommit(opened.announceFreed);

  if (!granted) return { granted, place };
  return { granted, ...(yield* writtenSince(tenant, [...wanted], request.readSince, id)) };
}

/** Whether no live run holds the resource or waits for it ahead of this place. */
function* isFirst(
  opened: OpenedStore,
  transaction: Transaction,
  tenant: string,
  resource: string,
  place: number,
): Work<boolean> {
  for (;;) {
    const rival = yield* first<Ownership & { id: number }>(FIRST_AHEAD, tenant, resource, place);
    if (rival === undefined) return true;
    if (stillHolds(opened, transaction, rival)) return false;
    if (!(yield* evict(opened, transaction, tenant, rival.id, rival))) return false;
  }
}

function* nextPlace(tenant: string): Work<number> {
  const row = yield* first<{ place: number | null }>("SELECT MAX(place) AS place FROM locks WHERE tenant = ?", tenant);
  return (row?.place ?? HELD) + 1;
}
