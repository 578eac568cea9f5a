import { DAY_MS } from "../../model/interval.js";
import { change, nextTurn, type Period, type TaskMemory } from "../events/memory.js";
import { taskPages } from "../tasks/read.js";
import { summariseTasks } from "../tasks/summarise.js";
import { type PackedTotals, Totals } from "./totals.js";

const PAGE_TASKS = 5000;
const PAGE_DAYS = 50;

interface DayRow {
  day: number;
  revision: number;
  good_until: number;
  totals: string | null;
}

async function totalsOf(memory: TaskMemory, period: Period, now: number): Promise<Totals> {
  const totals = new Totals();
  for await (const page of taskPages(memory, period, PAGE_TASKS)) {
    for (const task of page) totals.add(JSON.parse(task.summary), now);
  }
  return totals;
}

/** The stored days of the period, in order, each made again first if its tasks have changed. */
async function* currentDays(memory: TaskMemory, period: Period, now: number): AsyncGenerator<DayRow> {
  await summariseTasks(memory);
  const last = Math.ceil((period.until ?? Number.MAX_SAFE_INTEGER) / DAY_MS) - 1;
  for (let next = Math.floor((period.since ?? Number.MIN_SAFE_INTEGER) / DAY_MS); ; await nextTurn()) {
    const days = await memory.store.tables.select<DayRow>(
      `SELECT day, revision, good_until, totals FROM learning_days WHERE tenant = ? AND day >= ? AND day <= ?
        ORDER BY day LIMIT ${PAGE_DAYS}`,
      [memory.tenant, next, last],
    );
    const stale = days.filter((day) => day.totals === null || day.good_until <= now);
    await remake(memory, stale, now);
    yield* days;
    if (days.length < PAGE_DAYS) return;
    next = (days.at(-1)?.day ?? last) + 1;
  }
}

async function remake(memory: TaskMemory, days: readonly DayRow[], now: number): Promise<void> {
  if (days.length === 0) return;
  for (const row of days) {
    const totals = await totalsOf(memory, { since: row.day * DAY_MS, until: (row.day + 1) * DAY_MS }, now);
    row.totals = JSON.stringify(totals.pack());
    row.good_until = totals.goodUntil;
  }
  // A day that changed meanwhile has a new revision, and stays stale.
  const sql = "UPDATE learning_days SET totals = ?, good_until = ? WHERE tenant = ? AND day = ? AND revision = ?";
  await change(memory, async (queries) => {
    for (const row of days)
      await queries.execute(sql, [row.totals, row.good_until, memory.tenant, row.day, row.revision]);
  });
}

/** Does now the work that the next report would do. */
export async function prepareReports(memory: TaskMemory, now: number): Promise<void> {
  for await (const _ of currentDays(memory, {}, now));
}

/**
 * The period's totals in consecutive pieces of at most `pieceMs`, which divides a day. A whole day is
 * read from its stored totals, so a report's time grows with its days and not with its events.
 */
export async function* piecesOf(
  memory: TaskMemory,
  period: Period,
  pieceMs: number,
  now: number,
): AsyncGenerator<{ start: number; totals: PackedTotals }> {
  for await (const { day, totals } of currentDays(memory, period, now)) {
    for (let start = day * DAY_MS; start < (day + 1) * DAY_MS; start += pieceMs) {
      const since = Math.max(start, period.since ?? start);
      const until = Math.min(start + pieceMs, period.until ?? start + pieceMs);
      if (until - since === DAY_MS) yield { start, totals: JSON.parse(totals ?? "[]") };
      else if (since < until) yield { start, totals: (await totalsOf(memory, { since, until }, now)).pack() };
    }
  }
}
