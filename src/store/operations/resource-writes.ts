import type { Clock } from "../sql/driver.js";
import { all, first, run, type Work } from "../sql/work.js";

/** How long a write is remembered. A read older than that counts as overtaken. */
export const WRITE_MEMORY_MS = 3_600_000;

const NOTE = `INSERT INTO resource_writes (tenant, resource, run, written_at, other_at) VALUES (?, ?, ?, ?, 0)
  ON CONFLICT (tenant, resource) DO UPDATE SET run = excluded.run, written_at = excluded.written_at,
  other_at = CASE WHEN resource_writes.run = excluded.run THEN resource_writes.other_at ELSE resource_writes.written_at END`;

/** The scope of every job that locks a tenant's resources, writes them or keeps evidence of them. */
export function resourceScope(tenant: string): string {
  return `resources ${tenant}`;
}

export function* noteWrites(clock: Clock, tenant: string, id: number, resources: readonly string[]): Work<void> {
  for (const resource of resources) {
    yield* run(NOTE, tenant, resource, id, clock.now);
    yield* withdrawEvidence(tenant, resource);
  }
}

export function* withdrawEvidence(tenant: string, tag: string, unlessDigest?: string): Work<number> {
  const sql = "SELECT evidence, digest FROM evidence_tags WHERE tenant = ? AND tag = ?";
  const tagged = yield* all<{ evidence: number; digest: string }>(sql, tenant, tag);
  const ids = tagged.filter((row) => row.digest !== unlessDigest).map((row) => row.evidence);
  return ids.length === 0 ? 0 : yield* run("DELETE FROM evidence WHERE id IN (?...)", ids);
}

/** Those that may have been written since then. One millisecond is no proof of order, so it counts. */
export function* writtenSince(
  clock: Clock,
  tenant: string,
  resources: readonly string[],
  readSince: number,
  exceptRun?: number,
): Work<string[]> {
  const since = readSince + clock.skew;
  if (!(since > clock.now - WRITE_MEMORY_MS)) return [...resources];
  const sql = "SELECT run, written_at, other_at FROM resource_writes WHERE tenant = ? AND resource = ?";
  const written: string[] = [];
  for (const resource of resources) {
    const row = yield* first<{ run: number; written_at: number; other_at: number }>(sql, tenant, resource);
    if (row !== undefined && (row.run === exceptRun ? row.other_at : row.written_at) >= since) written.push(resource);
  }
  return written;
}

/** It keeps a minute more than is promised, for transactions that read the clock before this one. */
export function forgetOldWrites(clock: Clock): Work<number> {
  return run("DELETE FROM resource_writes WHERE written_at < ?", clock.now - WRITE_MEMORY_MS - 60_000);
}
