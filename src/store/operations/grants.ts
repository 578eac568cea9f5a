import type { StoredGrant } from "../../model/grant.js";
import type { Grants } from "../rule-memory.js";
import type { Driver } from "../sql/driver.js";
import { all, dispatch, run, type Work } from "../sql/work.js";
import type { Append } from "../store.js";
import { resourceScope } from "./resource-writes.js";

interface Row {
  used: number;
  revoked_at: number | null;
  revoked_by: string | null;
  body: string;
}

const GRANTS = "SELECT used, revoked_at, revoked_by, body FROM grants WHERE tenant = ?";
const IN_FORCE = "expires_at >= ? AND revoked_at IS NULL";
const MOST_LISTED = 1000;

export function grantsOn(driver: Driver): Grants {
  const select = async (sql: string, ...parameters: (string | number)[]): Promise<StoredGrant[]> =>
    (await driver.lookUp(all<Row>(sql, ...parameters))).map(grantIn);
  return {
    inForceFor: (tenant, grantee, now) => select(`${GRANTS} AND grantee = ? AND ${IN_FORCE}`, tenant, grantee, now),
    inForce: (tenant, now) => select(`${GRANTS} AND ${IN_FORCE}`, tenant, now),
    latest: (tenant) => select(`${GRANTS} ORDER BY expires_at DESC LIMIT ${MOST_LISTED}`, tenant),
    find: async (tenant, id) => (await select(`${GRANTS} AND id = ?`, tenant, id))[0],
    async revoke(tenant, id, by, at) {
      const sql = "UPDATE grants SET revoked_at = ?, revoked_by = ? WHERE tenant = ? AND id = ? AND revoked_at IS NULL";
      // In the scope of the commits that use grants, so that none has read it and has yet to end.
      await driver.write({ work: () => run(sql, at, by, tenant, id), durable: true, scope: resourceScope(tenant) });
    },
  };
}

function grantIn({ used, revoked_at: at, revoked_by: by, body }: Row): StoredGrant {
  return { ...JSON.parse(body), used, revoked: at === null ? undefined : { at, by: by ?? undefined } };
}

export function* grantsWithIds(tenant: string, ids: readonly string[]): Work<StoredGrant[]> {
  return ids.length === 0 ? [] : (yield* all<Row>(`${GRANTS} AND id IN (?...)`, tenant, ids)).map(grantIn);
}

/** Stores the grants that an append makes, and the uses that it takes. */
export function* changeGrants(runRow: number, { lease: { tenant }, grants, clearance }: Append): Work<void> {
  for (const { grantee, terms, by, requester } of grants ?? []) {
    const sql = "INSERT INTO grants (id, tenant, run, grantee, expires_at, used, body) VALUES (?, ?, ?, ?, ?, 0, ?)";
    yield* dispatch(sql, terms.id, tenant, runRow, grantee, terms.expiresAt, JSON.stringify({ terms, by, requester }));
  }
  for (const { grantId, uses } of clearance?.claims ?? []) {
    if (uses > 0)
      yield* dispatch("UPDATE grants SET used = used + ? WHERE tenant = ? AND id = ?", uses, tenant, grantId);
  }
}

/** A backup cannot know what was used or revoked after it was taken. */
export function* revokeEveryGrant(now: number): Work<void> {
  yield* run(`UPDATE grants SET revoked_at = ? WHERE ${IN_FORCE}`, now, now);
}
