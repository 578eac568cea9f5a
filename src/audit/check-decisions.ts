import type { RunEvent } from "../model/events.js";
import { groupBy } from "../model/multimap.js";
import { DECISION_COLUMNS, type DecisionRow, EARLIER_DENIAL } from "../store/decision-rows.js";
import { decisionsIn } from "../store/decisions-in.js";
import type { UncheckedRun } from "../store/journal-reader.js";
import type { Tables } from "../store/tables.js";
import type { AuditProblem } from "./check-run.js";

const RUNS_AT_ONCE = 64;
const EVENTS_AT_ONCE = 5000;

/** One statement, so that a run's rows and its length are of one moment. */
const INDEXED = `SELECT runs.id, runs.run_id, runs.tenant AS owner, runs.position AS length, decisions.*
  FROM runs LEFT JOIN decisions ON decisions.run = runs.id
  WHERE runs.run_id IN (?...) AND runs.pruning IS NULL
  AND runs.id > COALESCE((SELECT last FROM unindexed_runs WHERE tenant = runs.tenant), 0)`;

type Indexed = { id: number; run_id: string; owner: string; length: number } & (DecisionRow | { mark: null });

/**
 * Compares the index of decisions with the journal. Give `add` each run whose chain holds, and call `finish` at the end.
 * A run that has moved on or been pruned since it was read, or that is not in the index yet, is passed over.
 */
export class DecisionCheck {
  readonly #tables: Tables;
  #runs: UncheckedRun[] = [];
  #events = 0;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  /** Runs are compared some at a time, so the problems may be those of earlier ones. */
  async add(run: UncheckedRun): Promise<AuditProblem[]> {
    this.#runs.push({ ...run, values: [] });
    this.#events += run.events.length;
    return this.#runs.length < RUNS_AT_ONCE && this.#events < EVENTS_AT_ONCE ? [] : this.finish();
  }

  async finish(): Promise<AuditProblem[]> {
    const runs = this.#runs;
    this.#runs = [];
    this.#events = 0;
    return checkDecisions(this.#tables, runs);
  }
}

export async function checkDecisions(tables: Tables, runs: readonly UncheckedRun[]): Promise<AuditProblem[]> {
  const found = await tables.select<Indexed>(INDEXED, [runs.map(({ summary }) => summary.runId)]);
  const byRun = groupBy(found, (row) => JSON.stringify([row.owner, row.run_id]));
  return runs.flatMap((run) => {
    const { tenant, runId } = run.summary;
    const message = "The index of decisions does not agree with the run's events.";
    return agrees(run, byRun.get(JSON.stringify([tenant, runId])) ?? [])
      ? []
      : { code: "INDEX_ALTERED", message, tenant, runId };
  });
}

function agrees({ summary, head, events }: UncheckedRun, indexed: readonly Indexed[]): boolean {
  const [first] = indexed;
  if (first?.length !== head.position) return true;
  const parsed = events.map(({ body }): RunEvent => JSON.parse(body));
  const expected = decisionsIn({ tenant: summary.tenant, run: first.id, requester: summary.user }, parsed);
  const stored = indexed.flatMap((row) => (row.mark === null || row.mark === EARLIER_DENIAL ? [] : row));
  const texts = new Set(expected.map(textOf));
  return stored.length === texts.size && stored.every((row) => texts.has(textOf(row)));
}

/** The first format took an approver's name with half a surrogate pair, which each database replaces in its own way. */
function textOf(row: DecisionRow): string {
  const approver = row.approver.replace(/[\p{Surrogate}\ufffd]+/gu, "\ufffd");
  return JSON.stringify(DECISION_COLUMNS.map((column) => (column === "approver" ? approver : row[column])));
}
