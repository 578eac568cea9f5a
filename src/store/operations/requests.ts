import { randomUUID } from "node:crypto";
import { RumoError } from "../../model/diagnostic.js";
import { all, first, run, type Work } from "../sql/work.js";
import type { RunKey } from "../store.js";
import { unknownRun } from "./ownership.js";
import { findRun } from "./runs.js";
import { keepValue } from "./values.js";

/** The count is on the run's row, so a post and the owner's last append cannot miss each other. */
export function* postRequest(key: RunKey, body: string): Work<string> {
  const sql = "UPDATE runs SET requests = requests + 1 WHERE tenant = ? AND run_id = ? AND erased = 0 RETURNING id";
  const row = yield* first<{ id: number }>(sql, key.tenant, key.runId);
  const ref = row && (yield* keepValue(key.tenant, row.id, body));
  if (row === undefined || ref === undefined) {
    if ((yield* findRun(key)) === undefined) throw unknownRun(key);
    throw new RumoError("conflict", "RUN_ERASED", `Run ${key.runId} has ended, and its values are erased.`);
  }
  const id = randomUUID();
  yield* run("INSERT INTO requests (tenant, run, request_id, ref) VALUES (?, ?, ?, ?)", key.tenant, row.id, id, ref);
  return id;
}

export function readRequests(key: RunKey): Work<{ id: string; body: string }[]> {
  return all(
    `SELECT request_id AS id, body FROM requests JOIN run_values USING (run, ref)
      WHERE run = (SELECT runs.id FROM runs WHERE runs.tenant = ? AND run_id = ?) ORDER BY requests.id`,
    key.tenant,
    key.runId,
  );
}

export function* dropRequests(key: RunKey, ids: readonly string[]): Work<void> {
  const row = yield* findRun(key);
  if (row === undefined) return;
  const dropped = yield* run("DELETE FROM requests WHERE run = ? AND request_id IN (?...)", row.id, ids);
  if (dropped > 0) yield* run("UPDATE runs SET requests = requests - ? WHERE id = ?", dropped, row.id);
}
