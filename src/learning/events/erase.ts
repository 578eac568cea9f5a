import type { Queries } from "../../store/tables.js";
import { dropSummaries, summariseTasks } from "../tasks/summarise.js";
import type { StoredEvent } from "./event.js";
import { change, nextTurn, type TaskMemory } from "./memory.js";
import { eventsOfPart, eventsOfTasks, type PartRow, writeEvents } from "./parts.js";

const PAGE = 500;
const SCAN_PARTS = 20_000;

/** The ids of erased events stay, as digests, so that importing an old file does not bring them back. */
export interface Erased {
  tasks: number;
  events: number;
}

async function removeTasks(queries: Queries, tenant: string, taskIds: readonly string[]): Promise<void> {
  await dropSummaries(queries, tenant, taskIds);
  await queries.execute(
    "UPDATE learning_parts SET task_id = NULL, body = NULL WHERE task_id IN (?...) AND tenant || '' = ?",
    [taskIds, tenant],
  );
}

/** Puts what `keep` returns in place of each task's events. */
async function rewriteTasks(
  memory: TaskMemory,
  taskIds: readonly string[],
  keep: (events: StoredEvent[]) => StoredEvent[],
): Promise<void> {
  for (let start = 0; start < taskIds.length; start += PAGE) {
    const page = taskIds.slice(start, start + PAGE);
    await change(memory, async (queries) => {
      const tasks = await eventsOfTasks(queries, memory.tenant, page);
      await removeTasks(queries, memory.tenant, page);
      await writeEvents(queries, memory.tenant, [...tasks.values()].flatMap(keep));
    });
    await nextTurn();
  }
  // It matches no run. Erasing is what clears earlier copies of the emptied rows out of the database's log.
  if (taskIds.length > 0) await memory.store.erase(memory.tenant, { runId: "" });
}

/** The database only narrows the search, to the parts whose JSON holds `fragment`. */
async function tasksWith(
  { store, tenant }: TaskMemory,
  fragment: string,
  matches: (event: StoredEvent) => boolean,
): Promise<string[]> {
  const pattern = `%${fragment.replace(/[!%_]/g, "!$&")}%`;
  const taskIds = new Set<string>();
  for (let after = 0; ; await nextTurn()) {
    const parts = await store.tables.select<PartRow>(
      `SELECT sequence, task_id, body FROM learning_parts WHERE tenant = ? AND sequence > ? AND body LIKE ? ESCAPE '!'
        ORDER BY sequence LIMIT ${SCAN_PARTS}`,
      [tenant, after, pattern],
    );
    const last = parts.at(-1);
    if (last === undefined) return [...taskIds];
    for (const part of parts) if (eventsOfPart(part).some(matches)) taskIds.add(part.task_id);
    after = last.sequence;
  }
}

/** The user's own tasks go whole. In other people's, their events lose their name and their payload. */
export async function eraseUser(memory: TaskMemory, userId: string): Promise<Erased> {
  const erased = { tasks: 0, events: 0 };
  const isTheirs = (event: StoredEvent): boolean => event.userId === userId;
  await rewriteTasks(memory, await tasksWith(memory, JSON.stringify(userId), isTheirs), (events) => {
    if (events.find((event) => event.userId !== undefined)?.userId === userId) {
      erased.tasks += 1;
      erased.events += events.length;
      return [];
    }
    erased.events += events.filter(isTheirs).length;
    return events.map((event) => {
      const { errorClass, runId } = event.payload;
      return isTheirs(event) ? { ...event, userId: undefined, payload: { errorClass, runId } } : event;
    });
  });
  return erased;
}

export async function eraseEndedBefore(memory: TaskMemory, time: number): Promise<Erased> {
  await summariseTasks(memory);
  const rows = await memory.store.tables.select<{ task_id: string }>(
    "SELECT task_id FROM learning_tasks WHERE tenant = ? AND started_at < ? AND ended_at < ?",
    [memory.tenant, time, time],
  );
  const erased = { tasks: 0, events: 0 };
  const taskIds = rows.map((row) => row.task_id);
  await rewriteTasks(memory, taskIds, (events) => {
    // It went on while this was looking.
    if (events.some((event) => event.at >= time)) return events;
    erased.tasks += 1;
    erased.events += events.length;
    return [];
  });
  return erased;
}

/** A request's message is the one value that task memory copies from a run, so it goes when the run's values do. */
export async function eraseRunMessages(memory: TaskMemory, runIds: readonly string[]): Promise<void> {
  if (runIds.length === 0) return;
  const runs = new Set<string | undefined>(runIds);
  const quotesRun = ({ payload }: StoredEvent): boolean => payload.text !== undefined && runs.has(payload.runId);
  const taskIds = await tasksWith(memory, ':MESSAGE_RECEIVED"', quotesRun);
  await rewriteTasks(memory, taskIds, (events) =>
    events.map((event) => (quotesRun(event) ? { ...event, payload: { ...event.payload, text: undefined } } : event)),
  );
}
