import type { StoredEvent } from "../events/event.js";
import { nextTurn, type Period, type TaskMemory } from "../events/memory.js";
import { eventsOfTasks } from "../events/parts.js";
import { recordOf, type TaskRecord } from "./record.js";
import { summariseTasks } from "./summarise.js";

export interface Task {
  record: TaskRecord;
  /** By time, and equal times in the order of their arrival. */
  events: StoredEvent[];
}

export interface TaskRow {
  task_id: string;
  started_at: number;
  summary: string;
}

/** The stored rows of the tasks that began in the period, oldest first. */
export async function* taskPages(memory: TaskMemory, period: Period, size: number): AsyncGenerator<TaskRow[]> {
  const { since = Number.MIN_SAFE_INTEGER, until = Number.MAX_SAFE_INTEGER } = period;
  for (let after = { started_at: since, task_id: "" }; ; await nextTurn()) {
    const page = await memory.store.tables.select<TaskRow>(
      `SELECT task_id, started_at, summary FROM learning_tasks
        WHERE tenant = ? AND (started_at, task_id) > (?, ?) AND started_at < ? ORDER BY started_at, task_id LIMIT ${size}`,
      [memory.tenant, after.started_at, after.task_id, until],
    );
    const last = page.at(-1);
    if (last === undefined) return;
    yield page;
    if (page.length < size) return;
    after = last;
  }
}

/** The events of each task that began in the period, oldest task first, a few hundred tasks in memory at a time. */
export async function* readTaskEvents(memory: TaskMemory, period: Period = {}): AsyncGenerator<StoredEvent[]> {
  await summariseTasks(memory);
  for await (const page of taskPages(memory, period, 500)) {
    const ids = page.map((row) => row.task_id);
    const tasks = await eventsOfTasks(memory.store.tables, memory.tenant, ids);
    for (const id of ids) {
      const events = tasks.get(id);
      if (events !== undefined) yield events;
    }
  }
}

export async function* readTasks(memory: TaskMemory, period: Period = {}, now = Date.now()): AsyncGenerator<Task> {
  for await (const events of readTaskEvents(memory, period)) {
    yield { record: recordOf(memory.tenant, events, now), events };
  }
}

export async function readTask(memory: TaskMemory, taskId: string, now = Date.now()): Promise<Task | undefined> {
  const events = (await eventsOfTasks(memory.store.tables, memory.tenant, [taskId])).get(taskId);
  return events && { record: recordOf(memory.tenant, events, now), events };
}
