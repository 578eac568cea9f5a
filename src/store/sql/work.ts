import type { SqlValue } from "../tables.js";

export type Parameter = SqlValue | readonly SqlValue[];

export interface InsertTarget {
  table: string;
  columns: readonly string[];
  skipDuplicates?: boolean;
}

export interface Reading {
  kind: "all" | "first";
  sql: string;
  parameters: readonly Parameter[];
}

export type Query =
  | Reading
  | { kind: "run"; sql: string; parameters: readonly Parameter[]; isUnread?: true }
  | { kind: "together"; works: readonly Work<unknown>[] }
  /** `values` holds the rows one after another. A driver may hold them back until the table is next used. */
  | { kind: "insert"; target: InsertTarget; values: readonly SqlValue[] };

/**
 * An operation, written once for both databases. It yields queries and is given their results:
 * SQLite answers without leaving the call stack, and PostgreSQL awaits each. It may be rolled back
 * and started again, so it changes nothing in memory but through `afterCommit`.
 */
export type Work<Result> = Generator<Query, Result, unknown>;

export async function perform<Result>(work: Work<Result>, ask: (query: Query) => Promise<unknown>): Promise<Result> {
  let step = work.next();
  while (!step.done) step = work.next(await ask(step.value));
  return step.value;
}

export function* all<Row>(sql: string, ...parameters: Parameter[]): Work<Row[]> {
  return (yield { kind: "all", sql, parameters }) as Row[];
}

export function* first<Row>(sql: string, ...parameters: Parameter[]): Work<Row | undefined> {
  return (yield { kind: "first", sql, parameters }) as Row | undefined;
}

/** Returns how many rows it changed. */
export function* run(sql: string, ...parameters: Parameter[]): Work<number> {
  return (yield { kind: "run", sql, parameters }) as number;
}

/** For a change whose result nobody reads, which saves a round trip. If it fails, so does its transaction. */
export function* dispatch(sql: string, ...parameters: Parameter[]): Work<void> {
  yield { kind: "run", sql, parameters, isUnread: true };
}

/** For operations that do not depend on each other, which then share their round trips. */
export function* together<const Results extends readonly unknown[]>(
  works: { [At in keyof Results]: Work<Results[At]> },
): Work<Results> {
  return (yield { kind: "together", works }) as Results;
}

export function* insert(target: InsertTarget, values: readonly SqlValue[]): Work<void> {
  if (values.length > 0) yield { kind: "insert", target, values };
}

export function insertSql(target: InsertTarget, rows: number): string {
  const row = `(${target.columns.map(() => "?").join(",")})`;
  const onConflict = target.skipDuplicates ? " ON CONFLICT DO NOTHING" : "";
  return `INSERT INTO ${target.table} (${target.columns.join(",")}) VALUES ${Array(rows).fill(row).join(",")}${onConflict}`;
}
