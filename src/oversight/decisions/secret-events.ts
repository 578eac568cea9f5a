import { IS_PACKED } from "../../store/packing/events.js";
import type { Tables } from "../../store/tables.js";
import type { RunExcerpt } from "./run-excerpts.js";

/** A run up to this size is read whole. */
const SHORT_RUN = { events: 100, bytes: 128 * 1024 };
/** A longer one, up to this, is searched by the database. The limits keep a page fast. */
const MOST_SEARCHED = { events: 20_000, bytes: 16 * 1024 * 1024, names: 100 };
const MOST_FOUND = { events: 1000, bytes: 1024 * 1024 };
/** They name only values that other events brought in, unless a plan from elsewhere picks a part out of one. */
const USES = ["PLAN_STEP_STARTED", "CONFIRMATION_REQUESTED", "STEP_DENIED"];

/** The positions of the events that could bring these facts into each run. A run is left out if they are too many. */
export async function eventsToRead(
  tables: Tables,
  runs: ReadonlyMap<RunExcerpt, { names: ReadonlySet<string> }>,
): Promise<Map<RunExcerpt, number[]>> {
  const sizes = await bytesOf(tables, [...runs.keys()]);
  const found = new Map<RunExcerpt, number[]>();
  for (const [run, { names }] of runs) {
    const bytes = sizes.get(run.id);
    if (bytes === undefined || bytes > MOST_SEARCHED.bytes) continue;
    const isShort = run.length <= SHORT_RUN.events && bytes <= SHORT_RUN.bytes;
    const positions = isShort
      ? Array.from({ length: run.length }, (_, index) => index + 1)
      : await search(tables, run, [...names]);
    if (positions !== undefined) found.set(run, positions);
  }
  return found;
}

/** Leaves out the runs that have too many events to search. */
async function bytesOf(tables: Tables, runs: readonly RunExcerpt[]): Promise<Map<number, number>> {
  const ids = runs.filter((run) => run.length <= MOST_SEARCHED.events).map((run) => run.id);
  if (ids.length === 0) return new Map();
  const sql = "SELECT run, SUM(octet_length(body)) AS bytes FROM events WHERE run IN (?...) GROUP BY run";
  const rows = await tables.select<{ run: number; bytes: number }>(sql, [ids]);
  return new Map(rows.map(({ run, bytes }) => [run, Number(bytes)]));
}

async function search(tables: Tables, run: RunExcerpt, names: readonly string[]): Promise<number[] | undefined> {
  if (names.length > MOST_SEARCHED.names) return undefined;
  // An event has a fact as `["name","ref"]`. A character that JSON or LIKE may escape matches anything.
  const wanted = names.map((name) => `%${name.replace(/[^\w.-]+/g, "%")}","%`);
  const unwanted = run.created.goalId === undefined ? [] : USES.map((type) => `{"type":"${type}"%`);
  const sql = `SELECT position, earlier, octet_length(body) AS bytes FROM events
    WHERE run = ? AND position > 1 ${"AND body NOT LIKE ? ".repeat(unwanted.length)}
    AND (${[IS_PACKED, ...wanted.map(() => "body LIKE ?")].join(" OR ")}) LIMIT ${MOST_FOUND.events + 1}`;
  const rows = await tables.select<{ position: number; earlier: number; bytes: number }>(sql, [
    run.id,
    ...unwanted,
    ...wanted,
  ]);
  const bytes = rows.reduce((sum, row) => sum + row.bytes, 0);
  if (rows.length > MOST_FOUND.events || bytes > MOST_FOUND.bytes) return undefined;
  const positions = rows.flatMap(({ position, earlier }) =>
    Array.from({ length: earlier + 1 }, (_, index) => position - earlier + index),
  );
  return [...new Set([1, ...positions])];
}
