import type { Candidate, Pruner, Removal, Tombstone } from "../pruning.js";
import type { Driver } from "../sql/driver.js";
import { tablesOn } from "../sql/tables.js";
import { all, dispatch, first, type InsertTarget, insert, run, type Work } from "../sql/work.js";
import { compactValues } from "../sqlite/compact-values.js";
import type { RunKey } from "../store.js";
import { encodeTrail } from "../trail.js";
import { dropValueUsers, ENDED } from "./erase.js";
import { readWhole, withinPage } from "./journal-reader.js";
import { resourceScope } from "./resource-writes.js";
import { LISTED, type RunRow, summaryOf } from "./runs.js";
import { emptyValues } from "./values.js";

/** Runs in one commit, so that appends get their turn. */
const BATCH = 200;
const TIDIED_AT_ONCE = 50_000;

const TOMBSTONES: InsertTarget = {
  table: "pruned_runs",
  columns: ["run", "tenant", "requester_digest", "ending", "trail"],
};

export function prunerOn(driver: Driver): Pruner {
  const select = <Row>(sql: string, ...given: (string | number)[]): Promise<Row[]> =>
    driver.read(() => all<Row>(sql, ...given));
  return {
    find: (key) => driver.read(() => findTombstone(key)),
    async tenants() {
      const rows = await select<{ tenant: string }>(`SELECT DISTINCT tenant FROM runs WHERE ${LISTED}`);
      return rows.map((row) => row.tenant);
    },
    candidates: (tenant, endedBefore, after) => driver.read(() => candidates(tenant, endedBefore, after)),
    async openCalls(tenant) {
      const sql = `SELECT run_id FROM runs WHERE ${LISTED} AND tenant = ? AND lane IS NOT NULL AND NOT ${ENDED}`;
      return (await select<{ run_id: string }>(sql, tenant)).map((row) => row.run_id);
    },
    async begin({ tenant, at, by, endedBefore }, firstRun) {
      const sql = `INSERT INTO prunings (tenant, pruned_at, pruned_by, ended_before, first_run, runs, tidied)
        VALUES (?, ?, ?, ?, ?, 0, 0) RETURNING id`;
      const work = (): Work<unknown> => first(sql, tenant, at, by, endedBefore, firstRun);
      // One at a time, so that they commit in the order of their ids: a head covers the first so many.
      return ((await driver.write({ work, durable: true, scope: "prunings" })) as { id: number }).id;
    },
    remove: (tenant, pruning, removals) =>
      driver.write({
        work: () => removeRuns(driver.dialect, tenant, pruning, removals),
        durable: true,
        scope: resourceScope(tenant),
      }),
    tidy: (tenant, forget) => tidy(driver, tenant, forget),
  };
}

function* findTombstone({ tenant, runId }: RunKey): Work<Tombstone | undefined> {
  const row = yield* first<RunRow & { requester_digest: string; ending: string }>(
    `SELECT runs.*, requester_digest, ending FROM runs JOIN pruned_runs ON pruned_runs.run = runs.id
      WHERE runs.tenant = ? AND run_id = ?`,
    tenant,
    runId,
  );
  return (
    row && {
      summary: summaryOf(row),
      requesterDigest: row.requester_digest,
      requestDigest: row.request_digest ?? undefined,
      toolId: row.tool ?? undefined,
      ending: JSON.parse(row.ending),
    }
  );
}

function* candidates(tenant: string, endedBefore: number, after: number): Work<Candidate[]> {
  const sql = `SELECT * FROM runs WHERE ${LISTED} AND tenant = ? AND id > ? AND updated_at < ? AND ${ENDED}
    ORDER BY id LIMIT ${BATCH}`;
  return yield* readWhole(withinPage(yield* all<RunRow>(sql, tenant, after, endedBefore)), true);
}

function* removeRuns(
  dialect: Driver["dialect"],
  tenant: string,
  pruning: number,
  wanted: readonly Removal[],
): Work<Removal[]> {
  const rows = yield* all<Pick<RunRow, "id" | "hash">>(
    "SELECT id, hash FROM runs WHERE id IN (?...) AND pruning IS NULL ORDER BY id DESC FOR UPDATE",
    wanted.map((removal) => removal.run.id),
  );
  const hashes = new Map(rows.map((row) => [row.id, row.hash]));
  const removals = wanted.filter(({ run: { id, head } }) => hashes.get(id) === head.hash);
  const ids = removals.map((removal) => removal.run.id);

  yield* insert(
    TOMBSTONES,
    removals.flatMap(({ run: { id, events }, requesterDigest, ending }) => [
      ...[id, tenant, requesterDigest],
      ...[JSON.stringify(ending), encodeTrail(events.slice(0, -1))],
    ]),
  );
  yield* run(
    `UPDATE runs SET pruning = ?, erased = 1, requester = '', lane = NULL, owner = NULL, requests = 0
      WHERE id IN (?...)`,
    pruning,
    ids,
  );
  yield* run(
    "DELETE FROM events WHERE run IN (?...) AND position < (SELECT position FROM runs WHERE runs.id = events.run)",
    ids,
  );
  for (const { id, events } of removals.map((removal) => removal.run)) {
    const last = events.at(-1);
    if (last?.packedIn !== undefined)
      yield* dispatch("UPDATE events SET earlier = 0, body = ? WHERE run = ?", last.body, id);
  }
  // On SQLite the rows go later, by `compactValues`.
  yield* dialect === "sqlite" ? emptyValues(ids) : run("DELETE FROM run_values WHERE run IN (?...)", ids);
  yield* dropValueUsers(ids);
  yield* run("DELETE FROM decisions WHERE run IN (?...)", ids);
  yield* dropRecords(tenant, removals);
  yield* run("UPDATE prunings SET runs = runs + ? WHERE id = ?", ids.length, pruning);
  return removals;
}

/** A `yes` is kept under its run's id, and each record of a notification under that id, `_` and more. */
function* dropRecords(tenant: string, removals: readonly Removal[]): Work<void> {
  const sql = "DELETE FROM records WHERE tenant = ? AND kind = ? AND id IN";
  const notifications = `SELECT d.id FROM runs r CROSS JOIN records d WHERE r.id IN (?...)
    AND d.tenant = r.tenant AND d.kind = 'webhook' AND d.id > r.run_id || '_' AND d.id < r.run_id || '_~'`;
  const runs = removals.map((removal) => removal.run);
  const runIds = runs.map(({ summary }) => summary.runId);
  const ids = runs.map(({ id }) => id);
  yield* run(`${sql} (?...)`, tenant, "consent", runIds);
  yield* run(`${sql} (${notifications})`, tenant, "webhook", ids);
}

async function tidy(driver: Driver, tenant: string, forget: (runIds: string[]) => Promise<void>): Promise<void> {
  const tables = tablesOn(driver);
  const untidy = await tables.select<{ id: number; first_run: number; runs: number }>(
    "SELECT id, first_run, runs FROM prunings WHERE tenant = ? AND tidied < runs ORDER BY id",
    [tenant],
  );
  for (const pruning of untidy) {
    for (let from = pruning.first_run; ; ) {
      const runs = await tables.select<{ id: number; run_id: string }>(
        `SELECT id, run_id FROM runs WHERE pruning IS NOT NULL AND tenant = ? AND id >= ? AND pruning = ?
          ORDER BY id LIMIT ${TIDIED_AT_ONCE}`,
        [tenant, from, pruning.id],
      );
      const last = runs.at(-1);
      if (last === undefined) break;
      await forget(runs.map((row) => row.run_id));
      if (driver.dialect === "sqlite") await compactValues(tables, from, last.id);
      from = last.id + 1;
    }
    await driver.scrub();
    await tables.execute("UPDATE prunings SET tidied = ? WHERE id = ?", [pruning.runs, pruning.id]);
  }
}
