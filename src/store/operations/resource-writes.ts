import type { Clock, Transaction } from "../sql/driver.js";
import { all, dispatch, first, run, together, type Work } from "../sql/work.js";

/**
 * A tenant's writes are numbered by a counter, and a write's number is its mark. The writes of one
 * commit share a number. A read carries a mark that the
 * counter had reached before the read began, so only a write with a higher mark can have overtaken it. No clock
 * has a part in that: time decides only when a write is forgotten, and a forgotten write may be of any resource.
 */

const WRITE_MEMORY_MS = 3_600_000;
/** No tag has it. */
const NO_DIGEST = "none";

interface LastWrite {
  run: number;
  mark: number;
  other_mark: number;
}

const COUNT = `INSERT INTO write_counters (tenant, mark, forgotten) VALUES (?, 1, 0)
  ON CONFLICT (tenant) DO UPDATE SET mark = write_counters.mark + 1`;
const NOTE = `INSERT INTO resource_writes (tenant, resource, run, written_at, mark, other_mark)
  VALUES (?, ?, ?, ?, (SELECT mark FROM write_counters WHERE tenant = ?), 0)
  ON CONFLICT (tenant, resource) DO UPDATE SET run = excluded.run, written_at = excluded.written_at, mark = excluded.mark,
  other_mark = CASE WHEN resource_writes.run = excluded.run THEN resource_writes.other_mark ELSE resource_writes.mark END`;
const WITHDRAW =
  "DELETE FROM evidence WHERE id IN (SELECT evidence FROM evidence_tags WHERE tenant = ? AND tag = ? AND digest <> ?)";

/** The scope of every job that locks a tenant's resources, writes them or keeps evidence of them. */
export function resourceScope(tenant: string): string {
  return `resources ${tenant}`;
}

export function* noteWrites(
  transaction: Transaction,
  tenant: string,
  id: number,
  resources: readonly string[],
): Work<void> {
  if (resources.length === 0) return;
  if (transaction.isFirst(`count ${tenant}`)) yield* dispatch(COUNT, tenant);
  for (const resource of resources) {
    yield* dispatch(NOTE, tenant, resource, id, transaction.now, tenant);
    yield* dispatch(WITHDRAW, tenant, resource, NO_DIGEST);
  }
}

export function withdrawEvidence(tenant: string, tag: string, unlessDigest = NO_DIGEST): Work<number> {
  return run(WITHDRAW, tenant, tag, unlessDigest);
}

export function* writeCounter(tenant: string): Work<{ mark: number; forgotten: number }> {
  const sql = "SELECT mark, forgotten FROM write_counters WHERE tenant = ?";
  return (yield* first<{ mark: number; forgotten: number }>(sql, tenant)) ?? { mark: 0, forgotten: 0 };
}

/** Those that may have been written since the counter stood at `readSince`, and where it stands now. */
export function* writtenSince(
  tenant: string,
  resources: readonly string[],
  readSince: number,
  exceptRun?: number,
): Work<{ changed: string[]; changedAt: number; writeMark: number }> {
  const sql = "SELECT run, mark, other_mark FROM resource_writes WHERE tenant = ? AND resource = ?";
  const rows = yield* together(resources.map((resource) => first<LastWrite>(sql, tenant, resource)));
  const marks = rows.map((row) => (row === undefined ? 0 : row.run === exceptRun ? row.other_mark : row.mark));
  const changed = resources.filter((_, at) => (marks[at] ?? 0) > readSince);
  // After the rows, so that a write which is forgotten meanwhile shows in one or the other.
  const { mark, forgotten } = yield* writeCounter(tenant);
  // A mark that the counter has yet to reach is from before a restore.
  const isKnown = readSince >= forgotten && readSince <= mark;
  const changedAt = readSince > mark ? Number.POSITIVE_INFINITY : marks.reduce((a, b) => Math.max(a, b), forgotten);
  return { changed: isKnown ? changed : [...resources], changedAt, writeMark: mark };
}

export function* forgetOldWrites(clock: Clock): Work<void> {
  const old = yield* all<{ tenant: string; mark: number }>(
    "SELECT tenant, MAX(mark) AS mark FROM resource_writes WHERE written_at < ? GROUP BY tenant ORDER BY tenant",
    clock.now - WRITE_MEMORY_MS,
  );
  for (const { tenant, mark } of old) {
    yield* run("UPDATE write_counters SET forgotten = ? WHERE tenant = ? AND forgotten < ?", mark, tenant, mark);
    yield* run("DELETE FROM resource_writes WHERE tenant = ? AND mark <= ?", tenant, mark);
  }
}
