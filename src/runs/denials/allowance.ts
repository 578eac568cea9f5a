import { append } from "../../model/multimap.js";
import type { Principal } from "../../model/principal.js";
import type { Store } from "../../store/store.js";
import type { Queries } from "../../store/tables.js";

/** This many denials of one user within the window are a flood. */
export const DENIALS_IN_A_FLOOD = 1000;
export const FLOOD_WINDOW_MS = 3_600_000;
const SAMPLE_EVERY_MS = 60_000;
const MOST_SAMPLED_CAPABILITIES = 100;

/** One user's denials before a run, in the window that began at `since`. `folded` outlasts the window. */
interface Count {
  since: number;
  seen: number;
  folded: number;
  /** Of those past the limit that were stored all the same: their capabilities, and the time of the last. */
  sampled: { capabilities: string[]; at: number };
}

/** How many earlier denials this one is to be stored with. Nothing if it is only counted itself. */
type Turn = number | undefined;

interface Waiting {
  capabilityId: string;
  resolve(turn: Turn): void;
  reject(error: unknown): void;
}

const SAVE = `INSERT INTO denial_counts (tenant, requester, since, last_at, seen, folded, sampled) VALUES (?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT (tenant, requester) DO UPDATE SET since = excluded.since, last_at = excluded.last_at,
  seen = excluded.seen, folded = excluded.folded, sampled = excluded.sampled`;

const queues = new WeakMap<Store, Map<string, Waiting[]>>();

/**
 * Counts a denial against its user's allowance, across processes. One user has one transaction under way at most, for
 * all the denials that wait, so a flood queues nothing ahead of other people's writes.
 */
export function countDenial(store: Store, { tenant, user }: Principal, capabilityId: string): Promise<Turn> {
  const byUser = queues.get(store) ?? new Map<string, Waiting[]>();
  queues.set(store, byUser);
  const key = JSON.stringify([tenant, user]);
  const drain = async (): Promise<void> => {
    for (let batch = byUser.get(key) ?? []; batch.length > 0; batch = byUser.get(key) ?? []) {
      byUser.set(key, []);
      try {
        const counting = (queries: Queries): Promise<Turn[]> => countAll(queries, tenant, user, batch);
        const turns = await store.tables.transaction(counting, { scope: `denials ${key}` });
        for (const [index, waiting] of batch.entries()) waiting.resolve(turns[index]);
      } catch (error) {
        for (const waiting of batch) waiting.reject(error);
      }
    }
    byUser.delete(key);
  };
  return new Promise((resolve, reject) => {
    const isIdle = !byUser.has(key);
    append(byUser, key, { capabilityId, resolve, reject });
    if (isIdle) void drain();
  });
}

async function countAll(queries: Queries, tenant: string, user: string, batch: readonly Waiting[]): Promise<Turn[]> {
  const sql = "SELECT since, seen, folded, sampled FROM denial_counts WHERE tenant = ? AND requester = ?";
  const [row] = await queries.select<Omit<Count, "sampled"> & { sampled: string }>(sql, [tenant, user]);
  const now = Date.now();
  const count: Count =
    row !== undefined && Math.abs(now - row.since) < FLOOD_WINDOW_MS
      ? { ...row, sampled: JSON.parse(row.sampled) }
      : { since: now, seen: 0, folded: row?.folded ?? 0, sampled: { capabilities: [], at: now } };
  const turns = batch.map(({ capabilityId }) => takeTurn(count, capabilityId, now));
  await queries.execute(SAVE, [
    tenant,
    user,
    count.since,
    now,
    count.seen,
    count.folded,
    JSON.stringify(count.sampled),
  ]);
  return turns;
}

/**
 * Past the limit a few are still stored, and put the count so far in the journal: one a minute, one whenever the
 * excess has doubled, and the first of each capability, which a flood of another must not hide.
 */
function takeTurn(count: Count, capabilityId: string, now: number): Turn {
  const { sampled, folded } = count;
  const excess = ++count.seen - DENIALS_IN_A_FLOOD;
  if (excess > 0) {
    const isNew =
      !sampled.capabilities.includes(capabilityId) && sampled.capabilities.length < MOST_SAMPLED_CAPABILITIES;
    if (!isNew && !Number.isInteger(Math.log2(excess)) && now - sampled.at < SAMPLE_EVERY_MS) {
      count.folded++;
      return undefined;
    }
    if (isNew) sampled.capabilities.push(capabilityId);
    sampled.at = now;
  }
  count.folded = 0;
  return folded;
}
