import { duration } from "../terminal/figures.js";
import { dim, padEnd, padStart, type Text, widthOf } from "../terminal/text.js";

export interface TimelineRow {
  label: Text;
  /** Absent for a row with no place in time. */
  span?: { startMs: number; lengthMs: number; glyph: string; paint: (text: Text) => Text };
  note?: Text;
}

const WIDEST_LABEL = 44;
const DURATION_WIDTH = 8;
const BAR = { narrowest: 12, widest: 32 };
const ROOM_FOR_NOTES = 24;

function bar(span: NonNullable<TimelineRow["span"]>, totalMs: number, cells: number): Text {
  const cellAt = (ms: number): number => (totalMs === 0 ? 0 : Math.round((ms / totalMs) * cells));
  const start = Math.min(cellAt(span.startMs), cells - 1);
  const length = Math.max(1, cellAt(span.startMs + span.lengthMs) - start);
  return [" ".repeat(start), span.paint(span.lengthMs === 0 ? "▏" : span.glyph.repeat(length))];
}

function axis(totalMs: number, cells: number): Text {
  const end = duration(totalMs);
  return dim(`0 ${"┄".repeat(Math.max(0, cells - end.length - 3))} ${end}`);
}

/** Rows with a bar each, on one scale. A note that does not fit goes under its row. */
export function timeline(rows: readonly TimelineRow[], width: number, scaleMs = 0): Text[] {
  const totalMs = rows.reduce((end, { span }) => Math.max(end, span ? span.startMs + span.lengthMs : 0), scaleMs);
  const labelWidth = rows.reduce((widest, row) => Math.max(widest, Math.min(widthOf(row.label), WIDEST_LABEL)), 0) + 1;
  const cells = Math.max(BAR.narrowest, Math.min(BAR.widest, width - labelWidth - DURATION_WIDTH - ROOM_FOR_NOTES));
  const lines = rows.flatMap(({ label, span, note = "" }): Text[] => {
    const time = span
      ? [padEnd(bar(span, totalMs, cells), cells), padStart(dim(duration(span.lengthMs)), DURATION_WIDTH)]
      : "";
    const line = [padEnd(label, labelWidth), " ", time, span ? "  " : ""];
    if (widthOf(note) === 0 || widthOf([line, note]) <= width) return [[line, note]];
    return [line, [" ".repeat(Math.max(4, Math.min(labelWidth + 1, width - widthOf(note)))), note]];
  });
  return rows.some((row) => row.span) ? [[" ".repeat(labelWidth + 1), axis(totalMs, cells)], ...lines] : lines;
}
