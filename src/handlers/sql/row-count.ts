import type { RowLimit } from "../../model/sql-handler.js";
import { refused } from "./errors.js";
import type { Link } from "./link.js";

/** The session's own counters, with partitions added to their table. They may still hold earlier transactions' rows. */
const CHANGES = `
  SELECT coalesce(pg_partition_root(oid)::oid, oid), sum(changed) FROM (
    SELECT oid, pg_stat_get_xact_tuples_inserted(oid) + pg_stat_get_xact_tuples_updated(oid)
      + pg_stat_get_xact_tuples_deleted(oid) AS changed
    FROM pg_catalog.pg_class WHERE relkind = 'r' AND relnamespace <> 'pg_catalog'::regnamespace AND relpersistence <> 't'
  ) AS tables WHERE changed > 0 GROUP BY 1`;

/**
 * For a write inside a WITH, a function or a procedure, of which the statement's own count says nothing.
 * The function that is returned gives the rows changed since, in the table where most were.
 */
export async function watchChanges(link: Link): Promise<() => Promise<number>> {
  const [setting] = await link.script("SHOW track_counts");
  if (setting?.[0] !== "on") {
    throw refused("The rows that this statement changes cannot be counted, since track_counts is off", "SYSTEM_ERROR");
  }
  const before = new Map((await link.script(CHANGES)).map(([table, count]) => [table, Number(count)]));
  return async () =>
    (await link.script(CHANGES)).reduce(
      (most, [table, count]) => Math.max(most, Number(count) - (before.get(table) ?? 0)),
      0,
    );
}

export function requireRowCount(count: number, limit: RowLimit | undefined, changes: boolean): void {
  if (limit === undefined || (typeof limit === "number" ? count === limit : count <= limit.max)) return;
  const rows = `${count} ${count === 1 ? "row" : "rows"}`;
  const stated = `\`rows\` is ${typeof limit === "number" ? limit : `at most ${limit.max}`}`;
  const message = changes
    ? `The statement changed ${rows}, and ${stated}, so it was rolled back`
    : `The statement returned ${rows}, and ${stated}`;
  throw refused(message, "BUSINESS_RULE");
}
