import type { Queries } from "../../store/tables.js";
import type { EventPayload, OperationalEventType, StoredEvent, TaskEvent, TaskOutcome } from "./event.js";
import { readCounter, writeCounter } from "./memory.js";

type Absent = null | undefined;

/** An event inside a part. Names would double its size. */
type Packed = [
  sequence: number,
  at: number,
  type: OperationalEventType,
  eventId: string,
  payload: EventPayload,
  userId: string | Absent,
  conversationId: string | Absent,
  operationId: string | Absent,
  intentId: string | Absent,
  capabilityId: string | Absent,
  durationMs: number | Absent,
  outcome: TaskOutcome | Absent,
  nanos?: number,
];

function pack(event: TaskEvent, sequence: number): Packed {
  const packed: Packed = [
    sequence,
    event.at,
    event.type,
    event.eventId,
    event.payload,
    event.userId,
    event.conversationId,
    event.operationId,
    event.intentId,
    event.capabilityId,
    event.durationMs,
    event.outcome,
  ];
  if (event.nanos !== undefined) packed[12] = event.nanos;
  return packed;
}

function unpack(taskId: string, packed: Packed): StoredEvent {
  return {
    sequence: packed[0],
    taskId,
    at: packed[1],
    nanos: packed[12],
    type: packed[2],
    eventId: packed[3],
    payload: packed[4],
    userId: packed[5] ?? undefined,
    conversationId: packed[6] ?? undefined,
    operationId: packed[7] ?? undefined,
    intentId: packed[8] ?? undefined,
    capabilityId: packed[9] ?? undefined,
    durationMs: packed[10] ?? undefined,
    outcome: packed[11] ?? undefined,
  };
}

export function eventsOfPart(part: { task_id: string; body: string }): StoredEvent[] {
  return (JSON.parse(part.body) as Packed[]).map((packed) => unpack(part.task_id, packed));
}

/** A part's sequence is that of its first event. Call it inside `change`. */
export async function writeParts(queries: Queries, tenant: string, events: readonly TaskEvent[]): Promise<void> {
  if (events.length === 0) return;
  let sequence = await readCounter(queries, tenant, "events");
  const parts = new Map<string, { first: number; packed: Packed[] }>();
  for (const event of events) {
    sequence += 1;
    const part = parts.get(event.taskId);
    if (part === undefined) parts.set(event.taskId, { first: sequence, packed: [pack(event, sequence)] });
    else part.packed.push(pack(event, sequence));
  }
  const rows = [...parts].map(([taskId, part]) => [tenant, part.first, taskId, JSON.stringify(part.packed)]);
  await queries.insert("learning_parts", ["tenant", "sequence", "task_id", "body"], rows);
  await writeCounter(queries, tenant, "events", sequence);
}

/** Each task's events by time, and equal times in the order of their arrival. */
export async function eventsOfTasks(
  queries: Queries,
  tenant: string,
  taskIds: readonly string[],
): Promise<Map<string, StoredEvent[]>> {
  // `tenant || ''` keeps the search on the index by task.
  const parts = await queries.select<{ task_id: string; body: string }>(
    "SELECT task_id, body FROM learning_parts WHERE task_id IN (?...) AND tenant || '' = ?",
    [taskIds, tenant],
  );
  const tasks = new Map<string, StoredEvent[]>();
  for (const part of parts) {
    const events = tasks.get(part.task_id);
    if (events === undefined) tasks.set(part.task_id, eventsOfPart(part));
    else for (const event of eventsOfPart(part)) events.push(event);
  }
  for (const events of tasks.values()) {
    events.sort((a, b) => a.at - b.at || (a.nanos ?? 0) - (b.nanos ?? 0) || a.sequence - b.sequence);
  }
  return tasks;
}
