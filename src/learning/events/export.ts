import type { ExportFormat } from "../file-formats.js";
import { readTaskEvents } from "../tasks/read.js";
import type { AgentOperationalEvent, StoredEvent } from "./event.js";
import type { Period, TaskMemory } from "./memory.js";
import { isoTime } from "./time.js";

export const EVENT_FIELDS = [
  "eventId",
  "timestamp",
  "tenantId",
  "userId",
  "conversationId",
  "correlationId",
  "operationId",
  "intentId",
  "capabilityId",
  "eventType",
  "durationMs",
  "outcome",
  "payload",
] as const;

/**
 * Where a spreadsheet would begin a formula: at the start of a cell, or after a character at which
 * one that expects another separator would cut the cell. Apostrophes there count, so that it can be undone.
 */
export const FORMULA = /(^|[;\t\r\n])(?=[' "]{0,64}[=+\-@＝＋－＠]|[' "]{65})/g;
const DEFUSED = /(^|[;\t\r\n])'(?=[' "]{0,64}[=+\-@＝＋－＠]|[' "]{65})/g;

export function csvCell(text: string): string {
  const safe = text.replace(FORMULA, "$1'");
  return /[",;\s]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** A cell as it was before `csvCell`. */
export function restoredCell(cell: string): string {
  return cell.replace(DEFUSED, "$1");
}

export function publicEvent(tenantId: string, event: StoredEvent): AgentOperationalEvent {
  const { sequence: _, eventId, taskId, at, nanos, type, ...rest } = event;
  return { eventId, timestamp: isoTime({ at, nanos }), tenantId, correlationId: taskId, eventType: type, ...rest };
}

function csvLine(event: AgentOperationalEvent): string {
  const cells = EVENT_FIELDS.map((field) =>
    field === "payload" ? JSON.stringify(event.payload) : String(event[field] ?? ""),
  );
  return `${cells.map(csvCell).join(",")}\r\n`;
}

/** The file's text, a task at a time. `learn import` reads both formats back. */
export async function* exportEvents(memory: TaskMemory, period: Period, format: ExportFormat): AsyncGenerator<string> {
  // Without the mark, Excel reads UTF-8 as Latin-1.
  if (format === "csv") yield `\uFEFF${EVENT_FIELDS.join(",")}\r\n`;
  for await (const stored of readTaskEvents(memory, period)) {
    const events = stored.map((event) => publicEvent(memory.tenant, event));
    yield events.map((event) => (format === "csv" ? csvLine(event) : `${JSON.stringify(event)}\n`)).join("");
  }
}
