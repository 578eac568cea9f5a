import { RumoError } from "../../model/diagnostic.js";
import type { Clock, Transaction } from "../sql/driver.js";
import { all, first, type InsertTarget, insert, run, type Work } from "../sql/work.js";
import type { Lease, PoolRequest } from "../store.js";
import { isOwned, type Ownership } from "./liveness.js";
import type { OpenedStore } from "./opened-store.js";
import { disown, leasedRun } from "./ownership.js";

export const POOL_SCOPE = "pools";

const UNITS: InsertTarget = { table: "pool_units", columns: ["tenant", "pool", "run", "ticket", "units", "place"] };
const HELD = 0;
const LAST = Number.MAX_SAFE_INTEGER;
/** Fractions of a unit may add up to a hair over the capacity. */
const TOLERANCE = 1e-9;

const AHEAD =
  "FROM pool_units JOIN runs ON runs.id = pool_units.run WHERE pool_units.pool = ? AND pool_units.place < ?";
const AHEAD_BY_OWNER = `SELECT runs.owner, MIN(runs.lease_until) AS lease_until, SUM(pool_units.units) AS units ${AHEAD} GROUP BY runs.owner`;
const AHEAD_BY_RUN = `SELECT runs.id, runs.owner, runs.lease_until, SUM(pool_units.units) AS units ${AHEAD} GROUP BY runs.id`;

/** Units that earlier requests await are kept for them, so a large request is never starved by small ones. */
export function* takeUnits(opened: OpenedStore, transaction: Transaction, request: PoolRequest): Work<boolean> {
  const { lease, ticket, units } = request;
  const tooMany = units.find((need) => !(need.units <= need.capacity));
  if (tooMany !== undefined) {
    const message = `The pool "${tooMany.pool}" has ${tooMany.capacity} units, so it can never give ${tooMany.units}.`;
    throw new RumoError("invalid", "POOL_TOO_SMALL", message);
  }
  const id = yield* leasedRun(opened, lease);
  if (id === undefined) return false;
  const own = yield* first<{ place: number }>("SELECT place FROM pool_units WHERE run = ? AND ticket = ?", id, ticket);
  if (own?.place === HELD) return true;

  let granted = true;
  for (const need of units) {
    const ahead = yield* unitsAhead(opened, transaction, id, need.pool, own?.place ?? LAST);
    granted = ahead + need.units <= need.capacity + TOLERANCE;
    if (!granted) break;
  }

  if (own === undefined) {
    const place = granted ? HELD : yield* nextPlace();
    yield* insert(
      UNITS,
      units.flatMap((need) => [lease.tenant, need.pool, id, ticket, need.units, place]),
    );
  } else if (granted) {
    yield* run("UPDATE pool_units SET place = 0 WHERE run = ? AND ticket = ?", id, ticket);
  }
  return granted;
}

function* unitsAhead(
  opened: OpenedStore,
  transaction: Transaction,
  asker: number,
  pool: string,
  place: number,
): Work<number> {
  const owners = yield* all<Ownership & { units: number }>(AHEAD_BY_OWNER, pool, place);
  if (owners.every((owner) => isOwned(opened, transaction, owner))) {
    return owners.reduce((sum, owner) => sum + owner.units, 0);
  }
  let sum = 0;
  for (const rival of yield* all<Ownership & { id: number; units: number }>(AHEAD_BY_RUN, pool, place)) {
    const isGone =
      rival.id !== asker &&
      !isOwned(opened, transaction, rival) &&
      (yield* disown(opened, transaction, rival.id, rival));
    if (isGone) yield* run("DELETE FROM pool_units WHERE run = ?", rival.id);
    else sum += rival.units;
  }
  return sum;
}

function* nextPlace(): Work<number> {
  const row = yield* first<{ place: number | null }>("SELECT MAX(place) AS place FROM pool_units");
  return (row?.place ?? HELD) + 1;
}

export function* returnUnits(opened: OpenedStore, transaction: Transaction, lease: Lease, ticket: string): Work<void> {
  const id = yield* leasedRun(opened, lease);
  if (id === undefined) return;
  const freed = yield* run("DELETE FROM pool_units WHERE run = ? AND ticket = ?", id, ticket);
  if (freed > 0) transaction.afterCommit(opened.announceFreed);
}

export function* poolLoad(opened: OpenedStore, clock: Clock): Work<Map<string, { held: number; queued: number }>> {
  const rows = yield* all<Ownership & { pool: string; held: number; total: number }>(
    `SELECT pool, runs.owner, MIN(runs.lease_until) AS lease_until,
      SUM(CASE WHEN place = 0 THEN units ELSE 0 END) AS held, SUM(units) AS total
      FROM pool_units CROSS JOIN runs WHERE runs.id = pool_units.run AND runs.lease_until > ? GROUP BY pool, runs.owner`,
    clock.now,
  );
  const load = new Map<string, { held: number; queued: number }>();
  for (const row of rows.filter((group) => isOwned(opened, clock, group))) {
    const { held, queued } = load.get(row.pool) ?? { held: 0, queued: 0 };
    load.set(row.pool, { held: held + row.held, queued: queued + row.total - row.held });
  }
  return load;
}
