import type { Tables } from "../../store/tables.js";
import type { RunExcerpt } from "./run-excerpts.js";

/** A run up to this size is read whole. */
const SHORT_RUN = { events: 100, bytes: 128 * 1024 };
/** A longer one, up to this, is searched by the database. The limits keep a page fast. */
const MOST_SEARCHED = { events: 20_000, names: 100 };
const MOST_FOUND = { events: 1000, bytes: 1024 * 1024 };
/** They name only values that other events brought in, unless a plan from elsewhere picks a part out of one. */
const USES = ["PLAN_STEP_STARTED", "CONFIRMATION_REQUESTED", "STEP_DENIED"];

/** The positions of the events that could bring these facts into each run. A run is left out if they are too many. */
export async function eventsToRead(
  tables: Tables,
  runs: ReadonlyMap<RunExcerpt, { names: ReadonlySet<string> }>,
): Promise<Map<RunExcerpt, number[]>> {
  const short = await shortRuns(tables, [...runs.keys()]);
  const found = new Map<RunExcerpt, number[]>();
  for (const [run, { names }] of runs) {
    const positions = short.has(run.id)
      ? Array.from({ length: run.length }, (_, index) => index + 1)
      : await search(tables, run, [...names]);
    if (positions !== undefined) found.set(run, positions);
  }
  return found;
}

async function shortRuns(tables: Tables, runs: readonly RunExcerpt[]): Promise<Set<number>> {
  const few = runs.filter((run) => run.length <= SHORT_RUN.events).map((run) => run.id);
  if (few.length === 0) return new Set();
  const sql = `SELECT run FROM events WHERE run IN (?...) GROUP BY run HAVING SUM(octet_length(body)) <= ${SHORT_RUN.bytes}`;
  return new Set((await tables.select<{ run: number }>(sql, [few])).map((row) => row.run));
}

async function search(tables: Tables, run: RunExcerpt, names: readonly string[]): Promise<number[] | undefined> {
  if (run.length > MOST_SEARCHED.events || names.length > MOST_SEARCHED.names) return undefined;
  // An event has a fact as `["name","ref"]`. A character that JSON or LIKE may escape matches anything.
  const wanted = names.map((name) => `%${name.replace(/[^\w.-]+/g, "%")}","%`);
  const unwanted = run.created.goalId === undefined ? [] : USES.map((type) => `{"type":"${type}"%`);
  const sql = `SELECT position, octet_length(body) AS bytes FROM events
    WHERE run = ? AND position > 1 ${"AND body NOT LIKE ? ".repeat(unwanted.length)}
    AND (${wanted.map(() => "body LIKE ?").join(" OR ")}) LIMIT ${MOST_FOUND.events + 1}`;
  const rows = await tables.select<{ position: number; bytes: number }>(sql, [run.id, ...unwanted, ...wanted]);
  const bytes = rows.reduce((sum, row) => sum + row.bytes, 0);
  if (rows.length > MOST_FOUND.events || bytes > MOST_FOUND.bytes) return undefined;
  return [1, ...rows.map(({ position }) => position)];
}
