import type { Queries } from "../../store/tables.js";
import type { EventPayload, OperationalEventType, StoredEvent, TaskEvent, TaskOutcome } from "./event.js";
import { readCounter, writeCounter } from "./memory.js";

type Absent = null | undefined;

/** In the place of a conversation's id: it is the task's. */
const AS_TASK = 0;

/** An event inside a part. Names would double its size, and what is absent at the end is left out. */
type Packed = [
  /** Only its distance from that of the part's first event counts, so a part can be packed before it has a sequence. */
  offset: number,
  at: number,
  type: OperationalEventType,
  eventId: string,
  payload: EventPayload,
  userId?: string | Absent,
  conversationId?: string | typeof AS_TASK | Absent,
  operationId?: string | Absent,
  intentId?: string | Absent,
  capabilityId?: string | Absent,
  durationMs?: number | Absent,
  outcome?: TaskOutcome | Absent,
  nanos?: number,
];

/** The events of one task among several that arrive together. `offset` is the place of its first among all of them. */
export type Part = [offset: number, taskId: string, body: string];

export interface PartRow {
  sequence: number;
  task_id: string;
  body: string;
}

export function pack(event: TaskEvent, offset: number): Packed {
  const packed: Packed = [
    offset,
    event.at,
    event.type,
    event.eventId,
    event.payload,
    event.userId,
    event.conversationId === event.taskId ? AS_TASK : event.conversationId,
    event.operationId,
    event.intentId,
    event.capabilityId,
    event.durationMs,
    event.outcome,
    event.nanos,
  ];
  while (packed[packed.length - 1] === undefined) packed.pop();
  return packed;
}

function unpack(taskId: string, packed: Packed, base: number): StoredEvent {
  return {
    sequence: base + packed[0],
    taskId,
    at: packed[1],
    nanos: packed[12],
    type: packed[2],
    eventId: packed[3],
    payload: packed[4],
    userId: packed[5] ?? undefined,
    conversationId: packed[6] === AS_TASK ? taskId : (packed[6] ?? undefined),
    operationId: packed[7] ?? undefined,
    intentId: packed[8] ?? undefined,
    capabilityId: packed[9] ?? undefined,
    durationMs: packed[10] ?? undefined,
    outcome: packed[11] ?? undefined,
  };
}

/** A part's sequence is that of its first event. */
export function eventsOfPart(part: PartRow): StoredEvent[] {
  const events = JSON.parse(part.body) as Packed[];
  const base = part.sequence - (events[0]?.[0] ?? 0);
  return events.map((packed) => unpack(part.task_id, packed, base));
}

export function partsOf(events: readonly TaskEvent[]): Part[] {
  const tasks = new Map<string, Packed[]>();
  for (const [offset, event] of events.entries()) {
    const task = tasks.get(event.taskId);
    if (task === undefined) tasks.set(event.taskId, [pack(event, offset)]);
    else task.push(pack(event, offset));
  }
  return [...tasks].map(([taskId, packed]) => [packed[0]?.[0] ?? 0, taskId, JSON.stringify(packed)]);
}

/** The parts hold `count` events. Call it inside `change`. */
export async function writeParts(
  queries: Queries,
  tenant: string,
  parts: readonly Part[],
  count: number,
): Promise<void> {
  if (count === 0) return;
  const before = await readCounter(queries, tenant, "events");
  const rows = parts.map(([offset, taskId, body]) => [tenant, before + 1 + offset, taskId, body]);
  await queries.insert("learning_parts", ["tenant", "sequence", "task_id", "body"], rows);
  await writeCounter(queries, tenant, "events", before + count);
}

export function writeEvents(queries: Queries, tenant: string, events: readonly TaskEvent[]): Promise<void> {
  return writeParts(queries, tenant, partsOf(events), events.length);
}

export function byTime(a: TaskEvent, b: TaskEvent): number {
  return a.at - b.at || (a.nanos ?? 0) - (b.nanos ?? 0);
}

/** Each task's events by time, and equal times in the order of their arrival. */
export async function eventsOfTasks(
  queries: Queries,
  tenant: string,
  taskIds: readonly string[],
): Promise<Map<string, StoredEvent[]>> {
  // `tenant || ''` keeps the search on the index by task.
  const parts = await queries.select<PartRow>(
    "SELECT sequence, task_id, body FROM learning_parts WHERE task_id IN (?...) AND tenant || '' = ?",
    [taskIds, tenant],
  );
  const tasks = new Map<string, StoredEvent[]>();
  for (const part of parts) {
    const events = tasks.get(part.task_id);
    if (events === undefined) tasks.set(part.task_id, eventsOfPart(part));
    else for (const event of eventsOfPart(part)) events.push(event);
  }
  for (const events of tasks.values()) {
    events.sort((a, b) => byTime(a, b) || a.sequence - b.sequence);
  }
  return tasks;
}
