import { CsvError, type Options, Parser } from "csv-parse";
import { parse } from "csv-parse/sync";
import { quoted } from "../events/intake.js";
import { isBlank } from "../events/words.js";
import type { LogColumns } from "./activity.js";
import { type RowReader, readerFor } from "./columns.js";
import type { Entry } from "./entry.js";
import { fileError, type TextSource } from "./source.js";

const DELIMITERS = [",", ";", "\t", "|"];
const MOST_TITLE_LINES = 50;
const LONGEST_ROW = 4_000_000;
const LINE_BREAK = /\r\n|\r|\n/g;
const LENIENT: Options = { relax_column_count: true, relax_quotes: true, record_delimiter: ["\r\n", "\n", "\r"] };

interface Layout {
  delimiter: string;
  header: string[];
  headerLine: number;
  read: RowReader;
}

function tidy(cell: string): string {
  const text = cell.trim();
  // A space after the separator hides the quotes from the parser.
  const isQuoted = text !== cell && text.length > 1 && text.startsWith('"') && text.endsWith('"');
  return (isQuoted ? text.slice(1, -1) : text).normalize();
}

function cellsOf(line: string, delimiter: string): string[] {
  try {
    return (parse(line, { ...LENIENT, delimiter })[0] ?? []).map(tidy);
  } catch {
    return [];
  }
}

/** The header is the first line that names the columns, under any separator. What stands above it is a title. */
export function layoutOf(file: string, head: string, named: LogColumns): Layout {
  let nearest = { missing: ["case", "activity", "time"], header: [] as string[], line: 1 };
  for (const [index, line] of head.split(LINE_BREAK, MOST_TITLE_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const header = cellsOf(line, delimiter);
      const read = readerFor(header, named);
      if (typeof read === "function") return { delimiter, header, headerLine: index + 1, read };
      const gain = nearest.missing.length - read.missing.length || header.length - nearest.header.length;
      if (gain > 0) nearest = { missing: read.missing, header, line: index + 1 };
    }
  }
  const found = nearest.header.slice(0, 20).map(quoted).join(", ");
  const message = `${file} has no column for the ${nearest.missing.join(" or the ")}. Line ${nearest.line} has ${found}.`;
  const hint = `Name the columns with ${nearest.missing.map((field) => `--${field} NAME`).join(" ")}.`;
  throw fileError(file, "UNKNOWN_COLUMNS", message, hint, nearest.line);
}

/** Collects rows as they are parsed, since a stream would drop those that it holds when a later one fails. */
class RowParser extends Parser {
  rows: string[][] = [];

  override push(row: string[] | null): boolean {
    if (row !== null) this.rows.push(row);
    return true;
  }

  feed(chunk: string | undefined): Promise<Error | null | undefined> {
    return new Promise((resolve) => (chunk === undefined ? this.end(resolve) : this.write(chunk, resolve)));
  }
}

/** A title may hold a stray quote, so the parser never sees it. */
async function* belowLine(chunks: AsyncIterable<string>, line: number): AsyncGenerator<string | undefined> {
  const above = new RegExp(`^(?:[^\\r\\n]*(?:\\r\\n|\\r(?!\\n)|\\n|$)){${line}}`);
  let isFirst = true;
  for await (const chunk of chunks) {
    yield isFirst ? chunk.replace(above, "") : chunk;
    isFirst = false;
  }
  yield undefined;
}

export async function* readCsv(file: string, source: TextSource, named: LogColumns): AsyncGenerator<Entry[]> {
  const layout = layoutOf(file, source.head, named);
  const parser = new RowParser({ ...LENIENT, delimiter: layout.delimiter, max_record_size: LONGEST_ROW });
  parser.on("error", () => {});
  let line = layout.headerLine + 1;
  for await (const chunk of belowLine(source.chunks(), layout.headerLine)) {
    const error = await parser.feed(chunk);
    const entries: Entry[] = [];
    for (const row of parser.rows.splice(0)) {
      const breaks = row.reduce((sum, cell) => sum + (cell.match(LINE_BREAK)?.length ?? 0), 0);
      const entry = entryOf(row.map(tidy), line, layout);
      if (entry !== undefined) entries.push(entry);
      line += 1 + breaks;
    }
    if (error && !(error instanceof CsvError)) throw error;
    if (error)
      entries.push({ line, problem: "a quote opens here and never closes, so the rest of the file was not read" });
    yield entries;
    if (error) return;
  }
}

/** Nothing for a blank row, or for the header again where files were joined. */
function entryOf(cells: readonly string[], line: number, { header, read }: Layout): Entry | undefined {
  const width = cells.findLastIndex((cell) => !isBlank(cell) && cell !== "\x1a") + 1;
  if (width === 0 || header.every((name, index) => name === cells[index])) return undefined;
  if (width > header.length) return { line, problem: `it has ${width} cells, and the header has ${header.length}` };
  return { line, event: read(cells), cells };
}
