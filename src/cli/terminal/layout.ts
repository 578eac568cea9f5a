import { bold, dim, harmless, padEnd, padStart, type Text, widthOf } from "./text.js";

/** A very long cell pushes its own row out, and not every other. */
const WIDEST_COLUMN = 48;

export function indent(lines: readonly Text[], by = 2): Text[] {
  return lines.map((line) => (line === "" ? line : [" ".repeat(by), line]));
}

/** A blank line, a heading and its lines; or nothing, if there are no lines. */
export function section(heading: Text, lines: readonly Text[]): Text[] {
  return lines.length === 0 ? [] : ["", bold(heading), ...indent(lines)];
}

export function wrap(prose: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of harmless(prose).split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

export function bullet(prose: string, width: number, mark: Text = dim("•")): Text[] {
  const hanging = " ".repeat(widthOf(mark));
  return wrap(prose, width - hanging.length - 3).map((line, index) => [index === 0 ? mark : hanging, " ", line]);
}

export function table(rows: readonly (readonly Text[])[], alignRight: readonly number[] = []): Text[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) {
      widths[column] = Math.max(widths[column] ?? 0, Math.min(widthOf(cell), WIDEST_COLUMN));
    }
  }
  return rows.map((row) =>
    row.map((cell, column) => {
      const pad = alignRight.includes(column) ? padStart : padEnd;
      return [column === 0 ? "" : "  ", pad(cell, widths[column] ?? 0)];
    }),
  );
}

export function headedTable(
  headings: readonly string[],
  rows: readonly (readonly Text[])[],
  alignRight: readonly number[] = [],
): Text[] {
  return table([headings.map((heading) => dim(heading)), ...rows], alignRight);
}

/** The first `limit` entries, and how many were left out. */
export function capped<Entry>(entries: readonly Entry[], limit: number, view: (shown: Entry[]) => Text[]): Text[] {
  const lines = view(entries.slice(0, limit));
  return entries.length > limit ? [...lines, dim(`… and ${entries.length - limit} more`)] : lines;
}
