import { Memo } from "../../policy/memo.js";
import type { Exposures } from "../rule-memory.js";
import type { Driver } from "../sql/driver.js";
import { all, dispatch, type Work } from "../sql/work.js";

const NOTE = `INSERT INTO exposures (audience, source, tenant, at) VALUES (?, ?, ?, ?)
  ON CONFLICT (audience, source) DO UPDATE SET at = excluded.at WHERE exposures.at < excluded.at`;

/** A note that only renews one this recent need not wait for the disk: a power cut would cost no more than this. */
const RENEWAL_MS = 10_000;
const REMEMBERED = 10_000;

export function exposuresOn(driver: Driver): Exposures {
  const syncedAt = new Memo<number>(REMEMBERED);
  return {
    async sources(audience, since) {
      const sql = "SELECT source FROM exposures WHERE audience = ? AND at >= ? ORDER BY source";
      return (await driver.lookUp(all<{ source: string }>(sql, audience, since))).map(({ source }) => source);
    },
    async note(tenant, audiences, sources, at) {
      const key = JSON.stringify([audiences, sources]);
      const durable = Math.abs(at - (syncedAt.get(key) ?? 0)) > RENEWAL_MS;
      function* work(): Work<void> {
        for (const audience of audiences)
          for (const source of sources) yield* dispatch(NOTE, audience, source, tenant, at);
      }
      await driver.write({ work, durable, touches: audiences });
      if (durable) syncedAt.remember(key, at);
    },
  };
}
