import { type InsertTarget, insertSql } from "../sql/work.js";
import type { SqlValue } from "../tables.js";

export interface Statement {
  /** A named statement is parsed and planned once for each connection, and stays until it closes. */
  name?: string;
  text: string;
}

const NAMED_STATEMENTS = 500;
/** Inserts come in these few sizes, so that each has a named statement. */
const ROWS_PER_INSERT = [1024, 256, 64, 32, 16, 8, 7, 6, 5, 4, 3, 2, 1];
const PARAMETERS_PER_INSERT = 16_384;
const TEXT_PER_INSERT = 16_000_000;
const PLACEHOLDERS = /'[^']*'|"[^"]*"|IN \(\?\.\.\.\)|\?/g;

const named = new Map<string, Statement>();

function translate(sql: string): string {
  let count = 0;
  return sql.replace(PLACEHOLDERS, (found) => {
    if (found === "?") return `$${++count}`;
    return found.startsWith("IN") ? `= ANY ($${++count})` : found;
  });
}

/** `key` stands for the SQL, where that is long to make. */
export function statementFor(key: string, sql: () => string = () => key): Statement {
  const known = named.get(key);
  if (known !== undefined) return known;
  if (named.size >= NAMED_STATEMENTS) return { text: translate(sql()) };
  const statement = { name: `rumo_${named.size}`, text: translate(sql()) };
  named.set(key, statement);
  return statement;
}

/** Whole rows, within what one statement may carry. */
export function* insertsOf(target: InsertTarget, values: readonly SqlValue[]): Generator<[Statement, SqlValue[]]> {
  const width = target.columns.length;
  const shape = insertSql(target, 1);
  for (let start = 0; start < values.length; ) {
    const room = Math.min(values.length - start, PARAMETERS_PER_INSERT) / width;
    const rowsFrom = (count: number): SqlValue[] => values.slice(start, start + count * width);
    const rows = ROWS_PER_INSERT.find((count) => count <= room && textIn(rowsFrom(count)) <= TEXT_PER_INSERT) ?? 1;
    yield [statementFor(`${rows} ${shape}`, () => insertSql(target, rows)), rowsFrom(rows)];
    start += rows * width;
  }
}

function textIn(values: readonly SqlValue[]): number {
  return values.reduce<number>((sum, value) => sum + (typeof value === "string" ? value.length : 0), 0);
}
