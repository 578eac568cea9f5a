import { DAY_MS } from "../../model/interval.js";
import type { Queries } from "../../store/tables.js";
import type { TaskEvent } from "../events/event.js";
import { change, nextTurn, readCounter, type TaskMemory, writeCounter } from "../events/memory.js";
import { eventsOfTasks } from "../events/parts.js";
import { undatedRecordOf } from "./record.js";
import { summaryOf } from "./summary.js";

/** In events, which bounds both the memory used and the time for which other writers wait. */
const STRIDE = 20_000;
const COLUMNS = ["tenant", "task_id", "started_at", "ended_at", "through", "summary"];

export type SummaryRow = [taskId: string, startedAt: number, endedAt: number, summary: string];

/** `events` are one task's, in order of time. */
export function summaryRowOf(tenant: string, events: readonly TaskEvent[]): SummaryRow {
  // As at the dawn of time: whether it has been abandoned is decided when a report is made.
  const task = undatedRecordOf(tenant, events, Number.NEGATIVE_INFINITY);
  return [task.taskId, task.startedAt, events.at(-1)?.at ?? task.startedAt, JSON.stringify(summaryOf(task, events))];
}

/** For summaries of events that are about to be stored. A task that has earlier events is left to `summariseTasks`. */
export async function storeWholeSummaries(
  queries: Queries,
  tenant: string,
  summaries: readonly SummaryRow[],
  through: number,
): Promise<void> {
  const begun = await queries.select<{ task_id: string }>(
    "SELECT DISTINCT task_id FROM learning_parts WHERE task_id IN (?...) AND tenant || '' = ?",
    [summaries.map(([taskId]) => taskId), tenant],
  );
  const partial = new Set(begun.map((row) => row.task_id));
  await storeSummaries(
    queries,
    tenant,
    summaries.filter(([taskId]) => !partial.has(taskId)),
    through,
  );
}

async function storeSummaries(
  queries: Queries,
  tenant: string,
  summaries: readonly SummaryRow[],
  through: number,
): Promise<void> {
  const rows = summaries.map(([taskId, startedAt, endedAt, summary]) => [
    tenant,
    taskId,
    startedAt,
    endedAt,
    through,
    summary,
  ]);
  await queries.insert("learning_tasks", COLUMNS, rows);
  await outdateDays(
    queries,
    tenant,
    summaries.map(([, startedAt]) => startedAt),
  );
}

/** Brings the summary of every task that has new events up to date. */
export async function summariseTasks(memory: TaskMemory, stride = STRIDE): Promise<void> {
  const { store, tenant } = memory;
  const last = await readCounter(store.tables, tenant, "events");
  let done = await readCounter(store.tables, tenant, "summarised");
  while (done < last) {
    done = await change(memory, (queries) => summariseNext(queries, tenant, stride));
    await nextTurn();
  }
}

async function summariseNext(queries: Queries, tenant: string, stride: number): Promise<number> {
  const from = await readCounter(queries, tenant, "summarised");
  const last = await readCounter(queries, tenant, "events");
  const to = Math.min(from + stride, last);
  const stale = await queries.select<{ task_id: string; started_at: number | null }>(
    `SELECT p.task_id, t.started_at FROM learning_parts p
      LEFT JOIN learning_tasks t ON t.task_id = p.task_id AND t.tenant = p.tenant
      WHERE p.tenant = ? AND p.sequence > ? AND p.sequence <= ? AND p.task_id || '' <> ''
        AND COALESCE(t.through, 0) < p.sequence`,
    [tenant, from, to],
  );
  const known = stale.filter((task) => task.started_at !== null).map((task) => task.task_id);
  await dropSummaries(queries, tenant, known);

  const tasks = await eventsOfTasks(queries, tenant, [...new Set(stale.map((row) => row.task_id))]);
  await storeSummaries(
    queries,
    tenant,
    [...tasks.values()].map((events) => summaryRowOf(tenant, events)),
    last,
  );
  await writeCounter(queries, tenant, "summarised", to);
  return to;
}

export async function dropSummaries(queries: Queries, tenant: string, taskIds: readonly string[]): Promise<void> {
  if (taskIds.length === 0) return;
  const dropped = await queries.select<{ started_at: number }>(
    "DELETE FROM learning_tasks WHERE task_id IN (?...) AND tenant || '' = ? RETURNING started_at",
    [taskIds, tenant],
  );
  const starts = dropped.map((task) => task.started_at);
  await outdateDays(queries, tenant, starts);
}

async function outdateDays(queries: Queries, tenant: string, times: readonly number[]): Promise<void> {
  const days = [...new Set(times.map((time) => Math.floor(time / DAY_MS)))];
  const rows = days.map((day) => [tenant, day, 0, 0]);
  await queries.insert("learning_days", ["tenant", "day", "revision", "good_until"], rows, { skipDuplicates: true });
  await queries.execute(
    "UPDATE learning_days SET revision = revision + 1, good_until = 0, totals = NULL WHERE tenant = ? AND day IN (?...)",
    [tenant, days],
  );
}
