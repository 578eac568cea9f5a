import { keyedDigest } from "../../model/digest.js";
import type { Evidence, NewEvidence } from "../evidence.js";
import { secretIn } from "../packing/values.js";
import { all, first, type InsertTarget, insert, run, type Work } from "../sql/work.js";
import { writtenSince } from "./resource-writes.js";
import { findRun } from "./runs.js";
import { keepValue } from "./values.js";

const TAGS: InsertTarget = {
  table: "evidence_tags",
  columns: ["tenant", "evidence", "tag", "digest"],
  skipDuplicates: true,
};

export function* putEvidence(tenant: string, evidence: NewEvidence): Work<boolean> {
  const source = yield* findRun({ tenant, runId: evidence.runId });
  if (source === undefined || source.erased !== 0) return false;
  if (yield* mayBeStale(tenant, source.id, evidence)) return false;

  const ref = yield* keepValue(tenant, source.id, evidence.value);
  if (ref === undefined) return false;
  const key = [tenant, evidence.anchor, evidence.fact, evidence.source];
  yield* run("DELETE FROM evidence WHERE tenant = ? AND anchor = ? AND fact = ? AND source = ?", ...key);
  const row = yield* first<{ id: number }>(
    `INSERT INTO evidence (tenant, anchor, fact, source, run, body, ref, observed_at, expires_at)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id`,
    ...key,
    source.id,
    JSON.stringify(evidence.body ?? null),
    ref,
    evidence.observedAt,
    evidence.expiresAt,
  );
  if (row === undefined) return false;
  yield* insert(
    TAGS,
    evidence.tags.flatMap(([tag, digest]) => [tenant, row.id, tag, digest]),
  );
  return true;
}

function* mayBeStale(tenant: string, id: number, evidence: NewEvidence): Work<boolean> {
  const tags = evidence.tags.map(([tag]) => tag);
  if ((yield* writtenSince(tenant, tags, evidence.readSince)).changed.length > 0) return true;
  const sql = "SELECT run FROM locks WHERE tenant = ? AND resource IN (?...) AND place = 0 AND run <> ? LIMIT 1";
  return (yield* first(sql, tenant, tags, id)) !== undefined;
}

export function* findEvidence(
  tenant: string,
  query: { facts: readonly string[]; anchors: readonly string[]; now?: number },
): Work<Evidence[]> {
  const rows = yield* all<Evidence & { body: string; ref: string; secret: string }>(
    `SELECT fact, source, anchor, evidence.body, runs.run_id AS "runId", observed_at AS "observedAt",
      expires_at AS "expiresAt", kept.body AS value, kept.ref, secret.body AS secret
      FROM evidence CROSS JOIN runs CROSS JOIN run_values kept CROSS JOIN run_values secret
      WHERE runs.id = evidence.run AND kept.run = evidence.run AND kept.ref = evidence.ref
      AND secret.run = evidence.run AND secret.ref = ''
      AND evidence.tenant = ? AND anchor IN (?...) AND fact IN (?...) AND expires_at > ? ORDER BY evidence.id DESC`,
    tenant,
    query.anchors,
    query.facts,
    query.now ?? Date.now(),
  );
  // A corrupt value is no evidence, and the run reads it afresh.
  return rows
    .filter((row) => keyedDigest(secretIn(row.secret), row.value) === row.ref)
    .map(({ ref: _ref, secret: _secret, ...row }) => ({ ...row, body: JSON.parse(row.body) }));
}

export function pruneEvidence(): Work<number> {
  return run("DELETE FROM evidence WHERE expires_at <= ?", Date.now());
}
