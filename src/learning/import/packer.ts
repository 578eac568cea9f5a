import { serialize } from "node:v8";
import type { TaskEvent } from "../events/event.js";
import { byTime, type Part, pack } from "../events/parts.js";
import { type SummaryRow, summaryRowOf } from "../tasks/summarise.js";

/** Some of a task's events. The summary is of these alone, so it is right only if the task has no others. */
export interface Stretch {
  part: Part;
  summary: SummaryRow | undefined;
}

export interface Piece {
  /** In order, with a NUL between them. No id holds one. */
  eventIds: string;
  stretches: Stretch[];
}

/** What one commit of an import stores: pieces, each serialised. As bytes they burden no garbage collector. */
export type PackedBatch = Uint8Array[];

/** A larger commit rewrites the indexes less often, and keeps other writers waiting for longer. */
const BATCH_EVENTS = 70_000;
const BATCH_BYTES = 16_000_000;
/** A task is taken to be over when this many events of others have followed it. */
const QUIET_EVENTS = 500;
const MET_BITS = 2 ** 26;

interface OpenTask {
  taskId: string;
  events: TaskEvent[];
  offsets: number[];
}

/** Gathers a file's events into commits. A task is summarised as soon as it falls quiet, so it need not be read back. */
export class Packer {
  private readonly batch: PackedBatch = [];
  private count = 0;
  private bytes = 0;
  private open = new Map<string, OpenTask>();
  /** Tasks that came back after they had fallen quiet. They may well do so again, so they wait for the batch's end. */
  private readonly scattered = new Map<string, OpenTask>();
  /** A bit for the hash of each task's id. Two tasks that share one only have the second summarised later. */
  private readonly met = new Uint8Array(MET_BITS / 8);

  constructor(private readonly tenant: string) {}

  get isFull(): boolean {
    return this.count >= BATCH_EVENTS || this.bytes >= BATCH_BYTES;
  }

  add(events: readonly TaskEvent[]): void {
    for (const event of events) {
      const { taskId } = event;
      const task = this.open.get(taskId) ?? this.scattered.get(taskId) ?? this.begin(taskId);
      task.events.push(event);
      task.offsets.push(this.count);
      this.count += 1;
    }
    this.addPiece(events.map((event) => event.eventId).join("\0"), this.quietBefore(this.count - QUIET_EVENTS));
  }

  /** All that was added since the last time. */
  take(): PackedBatch {
    const rest = [...this.scattered.values()].map((task) => ({ part: partOf(task), summary: undefined }));
    this.addPiece("", [...this.quietBefore(this.count), ...rest]);
    this.scattered.clear();
    this.count = 0;
    this.bytes = 0;
    return this.batch.splice(0);
  }

  private begin(taskId: string): OpenTask {
    const task: OpenTask = { taskId, events: [], offsets: [] };
    (this.isFirstMeeting(taskId) ? this.open : this.scattered).set(taskId, task);
    return task;
  }

  private quietBefore(offset: number): Stretch[] {
    const stretches: Stretch[] = [];
    const tasks = this.open.values();
    this.open = new Map();
    for (const task of tasks) {
      if ((task.offsets.at(-1) ?? 0) >= offset) this.open.set(task.taskId, task);
      else stretches.push({ part: partOf(task), summary: summaryRowOf(this.tenant, task.events.toSorted(byTime)) });
    }
    return stretches;
  }

  private addPiece(eventIds: string, stretches: Stretch[]): void {
    const bytes = serialize({ eventIds, stretches } satisfies Piece);
    this.batch.push(bytes);
    this.bytes += bytes.length;
  }

  private isFirstMeeting(taskId: string): boolean {
    // FNV-1a.
    let hash = 0x811c9dc5;
    for (let index = 0; index < taskId.length; index += 1)
      hash = Math.imul(hash ^ taskId.charCodeAt(index), 0x01000193);
    const [place, bit] = [(hash & (MET_BITS - 1)) >> 3, 1 << (hash & 7)];
    const known = this.met[place] ?? 0;
    this.met[place] = known | bit;
    return (known & bit) === 0;
  }
}

function partOf({ taskId, events, offsets }: OpenTask): Part {
  return [offsets[0] ?? 0, taskId, JSON.stringify(events.map((event, index) => pack(event, offsets[index] ?? 0)))];
}
