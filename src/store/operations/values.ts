import { keyedDigest } from "../../model/digest.js";
import type { ValueRef } from "../../model/events.js";
import { secretIn, unpackValues } from "../packing/values.js";
import { all, first, type InsertTarget, insert, run, type Work } from "../sql/work.js";

/**
 * Everything that erasure must remove is in this one table, whose rows are only ever appended or
 * emptied. SQLite leaves stray copies of rows that it moves between pages, even with `secure_delete`,
 * and it moves them when their neighbours grow or are deleted.
 */
export const VALUES: InsertTarget = {
  table: "run_values",
  columns: ["tenant", "run", "ref", "body"],
  skipDuplicates: true,
};

/** The row that holds a run's secret, and the values that are packed with it. */
export const SECRET_REF = "";

export interface ValueRow {
  tenant: string;
  run: number;
  ref: ValueRef;
  body: string;
}

export function* readValues(runs: readonly number[]): Work<ValueRow[]> {
  const sql = "SELECT tenant, run, ref, body FROM run_values WHERE run IN (?...) AND body IS NOT NULL";
  return (yield* all<ValueRow>(sql, runs)).flatMap(valuesInRow);
}

/** As though the secret and each value that is packed with it had a row of its own. */
export function valuesInRow(row: ValueRow): ValueRow[] {
  if (row.ref !== SECRET_REF || row.body === null) return [row];
  const { secret, values } = unpackValues(row.body);
  return [{ ...row, body: secret }, ...values.map(([ref, body]) => ({ ...row, ref, body }))];
}

/** Stores a text as a value of the run, in a row of its own, unless the run is erased. */
export function* keepValue(tenant: string, id: number, text: string): Work<ValueRef | undefined> {
  const sql = "SELECT body FROM run_values WHERE run = ? AND ref = ? AND body IS NOT NULL";
  const secret = yield* first<{ body: string }>(sql, id, SECRET_REF);
  if (secret === undefined) return undefined;
  const ref = keyedDigest(secretIn(secret.body), text);
  yield* insert(VALUES, [tenant, id, ref, text]);
  return ref;
}

export function emptyValues(runs: readonly number[]): Work<number> {
  return run("UPDATE run_values SET body = NULL WHERE run IN (?...)", runs);
}
