import { seenBefore } from "../events/append.js";
import type { TaskEvent } from "../events/event.js";
import { change, readCounter, type TaskMemory, writeCounter } from "../events/memory.js";
import { visibleText } from "../events/words.js";
import type { Redactor } from "../redaction/redactor.js";
import { redactText } from "../redaction/text.js";
import { type Activity, typeOf } from "./activity.js";
import { ContentIds, contentId } from "./entry.js";

/** An event, with the row that its id is still to be made from, or the id that 0.1.0 gave it. */
export interface Admitted {
  event: TaskEvent;
  row?: Activity["fields"];
  formerId?: string;
}

/**
 * Gives a log's rows their ids. Version 0.1.0 made them from names with their invisible characters and from whole
 * milliseconds, so a row that it stored, or that was erased since, is also looked for under that id.
 */
export class RowIds {
  private readonly ids = new ContentIds();
  private readonly formerIds = new ContentIds();

  private constructor(
    private readonly memory: TaskMemory,
    private readonly redactor: Redactor,
    /** How many events the tenant had before any row got an id of today's kind. */
    private readonly formerEvents: number,
  ) {}

  static async open(memory: TaskMemory, redactor: Redactor): Promise<RowIds> {
    const first = await change(memory, async (queries) => {
      const known = await readCounter(queries, memory.tenant, "firstExactRow");
      if (known > 0) return known;
      const next = (await readCounter(queries, memory.tenant, "events")) + 1;
      await writeCounter(queries, memory.tenant, "firstExactRow", next);
      return next;
    });
    return new RowIds(memory, redactor, first - 1);
  }

  /** The events with their ids, but for those that are stored under a former one. */
  async identified(batch: readonly Admitted[]): Promise<TaskEvent[]> {
    const former = this.formerEvents === 0 ? [] : batch.map((each) => each.formerId ?? this.formerId(each));
    const stored = await seenBefore(this.memory, former, this.formerEvents);
    const events: TaskEvent[] = [];
    for (const [index, { event, row }] of batch.entries()) {
      if (stored[index]) continue;
      if (row !== undefined) event.eventId = idOf(this.ids, contentOf(event, row), row);
      events.push(event);
    }
    return events;
  }

  /** Nothing where it is the same as today's. */
  private formerId({ event, row }: Admitted): string | undefined {
    if (row === undefined) return undefined;
    const former = {
      taskId: row.case === event.taskId ? row.case : this.redactor.identifier(row.case ?? ""),
      capabilityId: row.activity === event.capabilityId ? row.activity : redactText(row.activity ?? ""),
      at: roundedEpoch(row.time ?? "") ?? event.at,
      type: typeOf(row.lifecycle),
    };
    const content = contentOf(former, row, row.id);
    return content === contentOf(event, row) ? undefined : idOf(this.formerIds, content, row);
  }
}

type Content = Pick<TaskEvent, "taskId" | "capabilityId" | "at" | "nanos" | "type">;

function contentOf(event: Content, row: Activity["fields"], id = row.id && visibleText(row.id)): string {
  if (row.id) return `${event.taskId}\0${id}`;
  return `${event.taskId}\0${event.capabilityId}\0${event.at}\0${event.type}${event.nanos ? `\0${event.nanos}` : ""}`;
}

function idOf(ids: ContentIds, content: string, row: Activity["fields"]): string {
  return row.id ? contentId(content) : ids.next(content);
}

/** Version 0.1.0 rounded seconds and milliseconds since 1970, where it cut any other time. */
function roundedEpoch(time: string): number | undefined {
  const number = Number(time.replace(",", "."));
  return number >= 1e8 && number < 1e13 ? Math.round(number < 1e10 ? number * 1000 : number) : undefined;
}
