import { Memo } from "../../policy/memo.js";
import type { Exposures } from "../rule-memory.js";
import type { Driver } from "../sql/driver.js";
import { all, dispatch, type Work } from "../sql/work.js";

const NOTE = `INSERT INTO exposures (audience, source, tenant, at) VALUES (?, ?, ?, ?)
  ON CONFLICT (audience, source) DO UPDATE SET at = excluded.at WHERE exposures.at < excluded.at`;

/** A note that only renews one this recent need not wait for the disk: a power cut would cost no more than this. */
const RENEWAL_MS = 10_000;
/** One that renews a note this recent is not waited for, so that a call's reply waits for one commit and not two. */
const UNAWAITED_MS = 1000;
const REMEMBERED = 10_000;

export function exposuresOn(driver: Driver): Exposures {
  const noted = new Memo<{ at: number; syncedAt: number }>(REMEMBERED);
  let renewing: Promise<unknown> | undefined;
  return {
    async sources(audience, since) {
      await renewing;
      const sql = "SELECT source FROM exposures WHERE audience = ? AND at >= ? ORDER BY source";
      return (await driver.lookUp(all<{ source: string }>(sql, audience, since))).map(({ source }) => source);
    },
    async note(tenant, audiences, sources, at) {
      const key = JSON.stringify([audiences, sources]);
      const last = noted.get(key) ?? { at: 0, syncedAt: 0 };
      const durable = Math.abs(at - last.syncedAt) > RENEWAL_MS;
      function* work(): Work<void> {
        for (const audience of audiences)
          for (const source of sources) yield* dispatch(NOTE, audience, source, tenant, at);
      }
      // Without the scope, two processes would lock the same rows in different orders.
      const stored = driver
        .write({ work, durable, touches: audiences, scope: `exposures ${tenant}` })
        .then(() => noted.remember(key, { at, syncedAt: durable ? at : last.syncedAt }));
      // If a renewal fails, the one before it stands, and soon one is awaited again.
      if (!durable && Math.abs(at - last.at) < UNAWAITED_MS) renewing = stored.catch(() => undefined);
      else await stored;
    },
  };
}
