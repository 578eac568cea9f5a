import type { Pause } from "../../model/pause.js";
import type { LiftedPause, Pauses } from "../rule-memory.js";
import type { Driver } from "../sql/driver.js";
import { all, run, type Work } from "../sql/work.js";
import { deleteRecord, getRecord, listRecords, putRecord } from "./records.js";
import { resourceScope } from "./resource-writes.js";
import { LISTED } from "./runs.js";

/** A `PAUSED` run is due once it has a `wake_at`. */

const IN_FORCE = "pause";
const LIFTED = "lifted-pause";

/** Every commit of an intent shares it, so a new pause waits for those that have read the pauses without it. */
export function pauseScope(tenant: string): string {
  return `pauses ${tenant}`;
}

export function pausesOn(driver: Driver): Pauses {
  const change = <Result>(scope: string, work: () => Work<Result>): Promise<Result> =>
    driver.write({ work, durable: true, scope });
  return {
    list: (tenant) => driver.lookUp(pausesOf(tenant)),
    async add(tenant, pause) {
      await change(pauseScope(tenant), () => putRecord([tenant, IN_FORCE, pause.id], JSON.stringify(pause), undefined));
    },
    lift: (tenant, pauses) => change(resourceScope(tenant), () => lift(tenant, pauses)),
    lifted: (tenant) => driver.read(() => inOrder<LiftedPause>(tenant, LIFTED)),
  };
}

export function pausesOf(tenant: string): Work<Pause[]> {
  return inOrder(tenant, IN_FORCE);
}

function* inOrder<Kind extends Pause>(tenant: string, kind: string): Work<Kind[]> {
  return (yield* listRecords<Kind>(tenant, kind)).map(({ body }) => body).sort((a, b) => a.at.localeCompare(b.at));
}

function* lift(tenant: string, pauses: readonly LiftedPause[]): Work<string[]> {
  for (const pause of pauses) {
    yield* deleteRecord([tenant, IN_FORCE, pause.id]);
    yield* putRecord([tenant, LIFTED, pause.id], JSON.stringify(pause), 0);
  }
  const sql = `UPDATE runs SET wake_at = 0 WHERE ${LISTED} AND status = 'PAUSED' AND tenant = ? RETURNING id, run_id`;
  const rows = yield* all<{ id: number; run_id: string }>(sql, tenant);
  return rows.sort((a, b) => a.id - b.id).map((row) => row.run_id);
}

/** For a run that has just come to wait for this pause, which may have been lifted meanwhile. */
export function* wakeIfLifted(tenant: string, id: number, pauseId: string): Work<void> {
  if ((yield* getRecord([tenant, IN_FORCE, pauseId])) === undefined)
    yield* run("UPDATE runs SET wake_at = 0 WHERE id = ?", id);
}
