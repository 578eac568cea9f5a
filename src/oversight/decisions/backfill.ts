import { RumoError } from "../../model/diagnostic.js";
import type { JournalEvent } from "../../model/events.js";
import { isDenial } from "../../model/run.js";
import {
  DECISION_COLUMNS,
  type DecisionRow,
  EARLIER_DENIAL,
  newRow,
  type Requested,
} from "../../store/decision-rows.js";
import { decisionsIn } from "../../store/decisions-in.js";
import { loadRun } from "../../store/load-run.js";
import { LISTED, type RunRow } from "../../store/operations/runs.js";
import type { RunKey, Store } from "../../store/store.js";
import type { Queries } from "../../store/tables.js";

const STEP_RUNS = 200;
const STEP_EVENTS = 5000;
const LAST = "SELECT last FROM unindexed_runs WHERE tenant = ?";

type Earlier = Pick<RunRow, "id" | "run_id" | "requester" | "position">;

/** Puts the runs that an earlier release stored in the index, a few at a time. Any number of processes may do so. */
export async function indexEarlierRuns(store: Store, tenant: string): Promise<void> {
  while (await indexSomeEarlierRuns(store, tenant));
}

/** Returns whether there may be more. */
export async function indexSomeEarlierRuns(store: Store, tenant: string): Promise<boolean> {
  const [backlog] = await store.tables.select<{ last: number }>(LAST, [tenant]);
  if (backlog === undefined) return false;
  const sql = `SELECT id, run_id, requester, position FROM runs
    WHERE ${LISTED} AND tenant = ? AND id <= ? ORDER BY id DESC LIMIT ${STEP_RUNS}`;
  let events = 0;
  const runs = (await store.tables.select<Earlier>(sql, [tenant, backlog.last])).filter((run, index) => {
    events += run.position;
    return index === 0 || events <= STEP_EVENTS;
  });
  const rows = (await Promise.all(runs.map((run) => rowsOf(store, tenant, run)))).flat();

  await store.tables.transaction(
    async (queries) => {
      const [now] = await queries.select<{ last: number }>(LAST, [tenant]);
      if (now?.last === backlog.last && (await standStill(queries, runs))) await replace(queries, tenant, runs, rows);
    },
    { scope: `decisions ${tenant}` },
  );
  await new Promise(setImmediate);
  return true;
}

/** Whether none has moved on or been pruned since it was read. None can until the transaction ends. */
async function standStill(queries: Queries, runs: readonly Earlier[]): Promise<boolean> {
  const sql = "SELECT id, position FROM runs WHERE id IN (?...) AND pruning IS NULL ORDER BY id DESC FOR UPDATE";
  const now = await queries.select<Earlier>(sql, [runs.map((run) => run.id)]);
  return runs.every(({ id, position }, index) => now[index]?.id === id && now[index].position === position);
}

async function replace(
  queries: Queries,
  tenant: string,
  runs: readonly Earlier[],
  rows: readonly DecisionRow[],
): Promise<void> {
  // A run that went on after the upgrade has rows for that part already.
  await queries.execute("DELETE FROM decisions WHERE run IN (?...)", [runs.map((run) => run.id)]);
  const values = rows.map((row) => DECISION_COLUMNS.map((column) => row[column]));
  await queries.insert("decisions", DECISION_COLUMNS, values, { skipDuplicates: true });
  const oldest = runs.at(-1);
  if (oldest === undefined) await queries.execute("DELETE FROM unindexed_runs WHERE tenant = ?", [tenant]);
  else await queries.execute("UPDATE unindexed_runs SET last = ? WHERE tenant = ?", [oldest.id - 1, tenant]);
}

async function rowsOf(store: Store, tenant: string, { id, run_id: runId, requester }: Earlier): Promise<DecisionRow[]> {
  const of = { tenant, run: id, requester };
  try {
    const events = await store.events({ tenant, runId });
    return [...decisionsIn(of, events), ...(await earlierDenials(store, { tenant, runId }, of, events))];
  } catch (error) {
    // One damaged run must not hide the others. `rumo audit verify` names it.
    if (error instanceof RumoError && error.kind !== "unavailable") return [];
    throw error;
  }
}

/** Earlier releases recorded only what followed from a denial. That names the step, and the plan its capability. */
async function earlierDenials(
  store: Store,
  key: RunKey,
  of: Requested,
  events: readonly JournalEvent[],
): Promise<DecisionRow[]> {
  const recorded = new Set(events.flatMap((event) => (event.type === "STEP_DENIED" ? event.stepId : [])));
  const denials = events.flatMap((event) => {
    const step = "error" in event && isDenial(event.error.code) ? event.error.stepId : undefined;
    return step === undefined || recorded.has(step) ? [] : { step, at: event.at, position: event.position };
  });
  if (denials.length === 0) return [];
  const { state } = await loadRun(store, key);
  return denials.map((denial) => {
    const capability = state.step(denial.step).capabilityId;
    return newRow(of, { ...denial, mark: EARLIER_DENIAL, capability, decision: "DENIED" });
  });
}
