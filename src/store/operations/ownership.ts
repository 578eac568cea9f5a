import { RumoError } from "../../model/diagnostic.js";
import { describeOwner } from "../owner.js";
import type { Clock, Transaction } from "../sql/driver.js";
import { all, first, type Parameter, run, together, type Work } from "../sql/work.js";
import type { ClaimResult, Lease, RunKey, Served } from "../store.js";
import { isOwned, mayYetRenew, OWNED_BY, type Ownership } from "./liveness.js";
import type { OpenedStore } from "./opened-store.js";
import { noteWrites } from "./resource-writes.js";
import { findRun, type RunRow } from "./runs.js";

type OwnRun = Pick<RunRow, "id" | "tenant" | "run_id" | "epoch" | "lease_until" | "wake_at" | "requests">;

const OWN_RUNS = "SELECT id, tenant, run_id, epoch, lease_until, wake_at, requests FROM runs WHERE owner = ?";

export const MAY_BE_DUE = "status IN ('RUNNING', 'PAUSED') AND (status || '' = 'RUNNING' OR wake_at IS NOT NULL)";

/** These two repeat the index `runs_by_due_time`, so that it serves them. */
export const UNOWNED =
  "owner IS NULL AND (status || '' = 'RUNNING' OR (status || '' = 'PAUSED' AND wake_at IS NOT NULL))";
export const DUE_AT = "(CASE WHEN requests > 0 THEN 0 ELSE COALESCE(wake_at, 0) END)";

const DUE = `(SELECT id, tenant, run_id, goal_id, priority, tool FROM runs WHERE ${UNOWNED} AND ${DUE_AT} <= ?
  UNION ALL SELECT id, tenant, run_id, goal_id, priority, tool FROM runs
  WHERE owner IN (?...) AND (status || '' = 'RUNNING' OR (status || '' = 'PAUSED' AND wake_at IS NOT NULL))
  AND (lease_until <= ? OR owner IN (?...)) AND ${DUE_AT} <= ?) AS due`;

export function unknownRun(key: RunKey): RumoError {
  return new RumoError("notFound", "RUN_NOT_FOUND", `There is no run ${key.runId}.`);
}

/** The run's row id, if the lease still stands. It cannot be taken over until the transaction ends. */
export function* leasedRun(opened: OpenedStore, lease: Lease): Work<number | undefined> {
  const sql = `SELECT id FROM runs WHERE tenant = ? AND run_id = ? AND epoch = ? AND ${OWNED_BY} FOR UPDATE`;
  return (yield* first<{ id: number }>(sql, lease.tenant, lease.runId, lease.epoch, opened.owner.id))?.id;
}

export function* claimRun(
  opened: OpenedStore,
  transaction: Transaction,
  key: RunKey,
  position: number,
): Work<ClaimResult> {
  const row = yield* first<RunRow>(
    "SELECT * FROM runs WHERE tenant = ? AND run_id = ? FOR UPDATE",
    key.tenant,
    key.runId,
  );
  if (row === undefined) throw unknownRun(key);
  if (row.owner !== null && (isOwned(opened, transaction, row) || mayYetRenew(opened, transaction, row))) {
    return { outcome: "owned", owner: describeOwner(row.owner) };
  }
  if (row.position !== position) return { outcome: "moved" };
  const epoch = row.epoch + 1;
  const until = transaction.now + opened.owner.leaseMs;
  yield* run(
    "UPDATE runs SET epoch = ?, owner = ?, lease_until = ?, deaths = ? WHERE id = ?",
    epoch,
    opened.owner.id,
    until,
    row.deaths + (row.owner === null ? 0 : 1),
    row.id,
  );
  yield* freeHoldings(opened, transaction, row.id, { keepLocks: true });
  return { outcome: "claimed", lease: { tenant: key.tenant, runId: key.runId, epoch } };
}

/** Until when a run that is given up keeps its locks. */
export function holdUntil(opened: OpenedStore, clock: Clock, wakeAt: number | null): number {
  return wakeAt === null ? 0 : wakeAt + clock.skew + opened.owner.leaseMs;
}

/** Its units and its places in queues always go. */
export function* freeHoldings(
  opened: OpenedStore,
  transaction: Transaction,
  id: number,
  { keepLocks }: { keepLocks: boolean },
): Work<void> {
  const [locks, units] = yield* together([
    run("DELETE FROM locks WHERE run = ? AND place >= ?", id, keepLocks ? 1 : 0),
    run("DELETE FROM pool_units WHERE run = ?", id),
  ]);
  if (locks + units > 0) transaction.afterCommit(opened.announceFreed);
}

/** Frees all that a run holds without its word on what it did, so what it had locked counts as written. */
function* forfeit(opened: OpenedStore, transaction: Transaction, tenant: string, id: number): Work<void> {
  const held = yield* all<{ resource: string }>("SELECT resource FROM locks WHERE run = ? AND place = 0", id);
  const resources = held.map((lock) => lock.resource);
  yield* noteWrites(transaction, tenant, id, resources);
  yield* freeHoldings(opened, transaction, id, { keepLocks: false });
}

/**
 * Fences out an owner that seems gone, so that if it was only frozen it cannot act on what is now
 * taken from it. Returns false if its lease has just been renewed, or may yet be.
 */
export function* disown(opened: OpenedStore, transaction: Transaction, id: number, seen: Ownership): Work<boolean> {
  if (mayYetRenew(opened, transaction, seen)) return false;
  const sql =
    "UPDATE runs SET deaths = deaths + CASE WHEN owner IS NULL THEN 0 ELSE 1 END, owner = NULL, lease_until = 0 WHERE id = ? AND lease_until = ?";
  return (yield* run(sql, id, seen.lease_until)) > 0;
}

export function* evict(
  opened: OpenedStore,
  transaction: Transaction,
  tenant: string,
  id: number,
  seen: Ownership,
): Work<boolean> {
  if (!(yield* disown(opened, transaction, id, seen))) return false;
  yield* forfeit(opened, transaction, tenant, id);
  return true;
}

export function* releaseRun(opened: OpenedStore, transaction: Transaction, lease: Lease): Work<void> {
  const row = yield* findRun(lease);
  if (row?.epoch === lease.epoch) yield* giveUp(opened, transaction, row);
}

export function ownRuns(opened: OpenedStore): Work<OwnRun[]> {
  return all<OwnRun>(OWN_RUNS, opened.owner.id);
}

export function* giveUp(
  opened: OpenedStore,
  transaction: Transaction,
  row: Pick<RunRow, "id" | "tenant" | "wake_at">,
): Work<void> {
  const until = holdUntil(opened, transaction, row.wake_at);
  const sql = `UPDATE runs SET owner = NULL, lease_until = ? WHERE id = ? AND ${OWNED_BY}`;
  if ((yield* run(sql, until, row.id, opened.owner.id)) === 0) return;
  if (row.wake_at === null) yield* forfeit(opened, transaction, row.tenant, row.id);
  else yield* freeHoldings(opened, transaction, row.id, { keepLocks: true });
}

export function* renewLeases(
  opened: OpenedStore,
  clock: Clock,
  leases: readonly Lease[],
): Work<{ lost: string[]; withRequests: string[] }> {
  const { id: owner, leaseMs } = opened.owner;
  const rows = new Map((yield* ownRuns(opened)).map((row) => [JSON.stringify([row.tenant, row.run_id]), row]));
  const lost: string[] = [];
  const withRequests: string[] = [];
  const ageing: number[] = [];
  for (const lease of leases) {
    const row = rows.get(JSON.stringify([lease.tenant, lease.runId]));
    if (row?.epoch !== lease.epoch) {
      lost.push(lease.runId);
      continue;
    }
    if (row.requests > 0) withRequests.push(lease.runId);
    // A lease that seems too long was timed before the clock stepped back.
    if (Math.abs(row.lease_until - clock.now - leaseMs) > leaseMs * 0.1) ageing.push(row.id);
  }
  if (ageing.length > 0) {
    yield* run("UPDATE runs SET lease_until = ? WHERE owner = ? AND id IN (?...)", clock.now + leaseMs, owner, ageing);
  }
  return { lost, withRequests };
}

/** Highest priority first, then oldest. */
export function* dueRuns(opened: OpenedStore, clock: Clock, limit: number, served?: Served): Work<RunKey[]> {
  const rows = yield* all<{ owner: string }>("SELECT DISTINCT owner FROM runs WHERE owner IS NOT NULL");
  const owners = rows.map((row) => row.owner);
  const dead = owners.filter((owner) => !isOwned(opened, clock, { owner, lease_until: Number.POSITIVE_INFINITY }));
  const due = [clock.now - clock.skew, owners, clock.now, dead, clock.now - clock.skew];
  const foreign = served === undefined ? { goals: [], tenants: [] } : yield* unserved(served, due);
  const found = yield* all<{ tenant: string; run_id: string }>(
    `SELECT tenant, run_id FROM ${DUE} WHERE tool IS NULL
      AND (goal_id IS NULL OR NOT (goal_id IN (?...))) AND NOT (tenant IN (?...)) ORDER BY priority DESC, id LIMIT ?`,
    ...due,
    foreign.goals,
    foreign.tenants,
    Math.max(0, Math.floor(Math.min(limit, 2 ** 30))),
  );
  return found.map((row) => ({ tenant: row.tenant, runId: row.run_id }));
}

function* unserved({ hasGoal, hasTenant }: Served, due: Parameter[]): Work<{ goals: string[]; tenants: string[] }> {
  const rows = yield* all<Pick<RunRow, "tenant" | "goal_id">>(`SELECT DISTINCT tenant, goal_id FROM ${DUE}`, ...due);
  return {
    goals: rows.flatMap((row) => row.goal_id ?? []).filter((goalId) => !hasGoal(goalId)),
    tenants: rows.map((row) => row.tenant).filter((tenant) => !hasTenant(tenant)),
  };
}
