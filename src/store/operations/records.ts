import { randomBytes } from "node:crypto";
import type { Ask } from "../sql/driver.js";
import { all, first, perform, run, type Work } from "../sql/work.js";
import type { RecordStore, StoredRecord } from "../store.js";

export type RecordKey = readonly [tenant: string, kind: string, id: string];

const INSERT =
  "INSERT INTO records (tenant, kind, id, revision, body) VALUES (?, ?, ?, 1, ?) ON CONFLICT (tenant, kind, id)";
const KEY = "tenant = ? AND kind = ? AND id = ?";

function parsed<Body>(row: StoredRecord<string>): StoredRecord<Body> {
  return { id: row.id, revision: row.revision, body: JSON.parse(row.body) };
}

export function* getRecord<Body>(key: RecordKey): Work<StoredRecord<Body> | undefined> {
  const row = yield* first<StoredRecord<string>>(`SELECT id, revision, body FROM records WHERE ${KEY}`, ...key);
  return row && parsed(row);
}

export function* listRecords<Body>(tenant: string, kind: string): Work<StoredRecord<Body>[]> {
  const sql = "SELECT id, revision, body FROM records WHERE tenant = ? AND kind = ? ORDER BY id";
  return (yield* all<StoredRecord<string>>(sql, tenant, kind)).map((row) => parsed<Body>(row));
}

export function* putRecord(key: RecordKey, body: string, ifRevision: number | undefined): Work<boolean> {
  if (ifRevision === undefined) {
    yield* run(`${INSERT} DO UPDATE SET revision = records.revision + 1, body = excluded.body`, ...key, body);
    return true;
  }
  if (ifRevision === 0) return (yield* run(`${INSERT} DO NOTHING`, ...key, body)) > 0;
  const sql = `UPDATE records SET revision = revision + 1, body = ? WHERE ${KEY} AND revision = ?`;
  return (yield* run(sql, body, ...key, ifRevision)) > 0;
}

export function* deleteRecord(key: RecordKey): Work<void> {
  yield* run(`DELETE FROM records WHERE ${KEY}`, ...key);
}

/** The records, as one open transaction sees and changes them. */
export function recordsOn(ask: Ask): RecordStore {
  return {
    getRecord: (...key) => perform(getRecord(key), ask),
    listRecords: (tenant, kind) => perform(listRecords(tenant, kind), ask),
    putRecord: (tenant, kind, id, body, ifRevision) =>
      perform(putRecord([tenant, kind, id], JSON.stringify(body ?? null), ifRevision), ask),
    deleteRecord: (...key) => perform(deleteRecord(key), ask),
  };
}

export function* tenantSecret(tenant: string): Work<string> {
  for (;;) {
    const row = yield* first<{ secret: string }>("SELECT secret FROM tenants WHERE tenant = ?", tenant);
    if (row !== undefined) return row.secret;
    const secret = randomBytes(16).toString("hex");
    yield* run("INSERT INTO tenants (tenant, secret) VALUES (?, ?) ON CONFLICT DO NOTHING", tenant, secret);
  }
}
