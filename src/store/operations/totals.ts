import type { TotalStanding } from "../../model/total.js";
import { unpackValues } from "../packing/values.js";
import type { TallyChange, TallyQuestion, TallyUse, Totals } from "../rule-memory.js";
import type { Driver } from "../sql/driver.js";
import { all, dispatch, first, type InsertTarget, insert, type Work } from "../sql/work.js";
import { SECRET_REF } from "./values.js";

/**
 * Each write is an entry, and each tally keeps the sum of its entries since the start of the window as it last stood. So
 * a figure costs only the entries that have left the window since the last write, however many are still in it.
 */

const MOST_PARTS = 1000;

const ENTRIES: InsertTarget = { table: "total_entries", columns: ["tally", "at", "run", "step", "amount", "tenant"] };

const between = (from: string, until: string): string => `(SELECT CAST(COALESCE(SUM(amount), 0) AS BIGINT)
  FROM total_entries e WHERE e.tally = tallies.tally AND e.at >= ${from} AND e.at < ${until})`;
/** It takes the window's start four times. That moves back when the catalog widens the window, or the clock steps back. */
const USED = `CASE WHEN last_at < ? THEN 0 WHEN from_at <= ? THEN used - ${between("from_at", "?")}
  ELSE used + ${between("?", "from_at")} END`;

const STANDING = `SELECT ${USED} AS used, last_at FROM tallies WHERE tally = ?`;
const SLIDE = `UPDATE tallies SET used = ${USED}, from_at = ? WHERE tally = ? RETURNING used`;
const ADD = `INSERT INTO tallies (tally, tenant, total, used, from_at, last_at, run, ref) VALUES (?, ?, ?, ?, 0, ?, ?, ?)
  ON CONFLICT (tally) DO UPDATE SET run = excluded.run, ref = excluded.ref,
  used = tallies.used + CASE WHEN excluded.last_at >= tallies.from_at THEN excluded.used ELSE 0 END,
  last_at = CASE WHEN excluded.last_at > tallies.last_at THEN excluded.last_at ELSE tallies.last_at END`;
const FULLEST = `SELECT tally, used, last_at, ref,
  (SELECT body FROM run_values v WHERE v.run = fullest.run AND v.ref = '${SECRET_REF}') AS packed,
  (SELECT body FROM run_values v WHERE v.run = fullest.run AND v.ref = fullest.ref) AS claims
  FROM (SELECT tally, ${USED} AS used, last_at, run, ref FROM tallies WHERE tenant = ? AND total = ? AND last_at >= ?
    ORDER BY 2 DESC, tally LIMIT ?) fullest WHERE used > 0 ORDER BY used DESC, tally`;

export function totalsOn(driver: Driver): Totals {
  return {
    standings: (questions) => driver.read(() => standings(questions)),
    async fullest(tenant, total, from, limit) {
      type Row = {
        tally: string;
        used: number;
        last_at: number;
        ref: string;
        packed: string | null;
        claims: string | null;
      };
      const rows = await driver.read(() => all<Row>(FULLEST, ...startOf(from), tenant, total, from, limit));
      return rows.map(
        ({ tally, used, last_at, ref, packed, claims }): TallyUse => ({
          tally,
          used,
          lastAt: last_at,
          claims: claims ?? new Map(unpackValues(packed ?? "").values).get(ref),
        }),
      );
    },
  };
}

function startOf(from: number): number[] {
  return [from, from, from, from];
}

function* standings(questions: readonly TallyQuestion[]): Work<TotalStanding[]> {
  const found: TotalStanding[] = [];
  for (const { tally, from, inDetail } of questions) {
    const row = yield* first<{ used: number; last_at: number }>(STANDING, ...startOf(from), tally);
    if (row === undefined || row.used === 0 || !inDetail) {
      found.push({ used: row?.used ?? 0 });
      continue;
    }
    const sql = `SELECT at, amount FROM total_entries WHERE tally = ? AND at >= ? ORDER BY at LIMIT ${MOST_PARTS}`;
    const parts = (yield* all<{ at: number; amount: number }>(sql, tally, from)).map(
      ({ at, amount }) => [at, amount] as const,
    );
    const rest = parts.reduce((left, [, amount]) => left - amount, row.used);
    found.push({ used: row.used, parts: rest > 0 ? [...parts, [row.last_at, rest]] : parts });
  }
  return found;
}

/** Moves each tally's window, and returns what is used in it. */
export function* slideTallies(questions: readonly TallyQuestion[]): Work<number[]> {
  const used: number[] = [];
  for (const { tally, from } of questions) {
    used.push((yield* first<{ used: number }>(SLIDE, ...startOf(from), from, tally))?.used ?? 0);
  }
  return used;
}

export function* changeTallies(tenant: string, id: number, changes: readonly TallyChange[]): Work<void> {
  for (const { stepId, at, ref, entries } of changes) {
    if (entries.length === 0) yield* takeOff(id, stepId);
    for (const { tally, total, amount } of entries) {
      yield* insert(ENTRIES, [tally, at, id, stepId, amount, tenant]);
      yield* dispatch(ADD, tally, tenant, total, amount, at, id, ref);
    }
  }
}

function* takeOff(id: number, stepId: string): Work<void> {
  const sql = "DELETE FROM total_entries WHERE run = ? AND step = ? RETURNING tally, at, amount";
  for (const { tally, at, amount } of yield* all<{ tally: string; at: number; amount: number }>(sql, id, stepId)) {
    yield* dispatch("UPDATE tallies SET used = used - ? WHERE tally = ? AND from_at <= ?", amount, tally, at);
  }
}
