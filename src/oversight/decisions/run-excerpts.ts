import { RumoError } from "../../model/diagnostic.js";
import type { RunEvent, ValueRef } from "../../model/events.js";
import { groupBy } from "../../model/multimap.js";
import { Vault } from "../../runtime/vault.js";
import { chainBreaks } from "../../store/chain.js";
import { EVENT_COLUMNS, unpackerFor } from "../../store/operations/events.js";
import type { RunRow } from "../../store/operations/runs.js";
import { SECRET_REF, type ValueRow, valuesInRow } from "../../store/operations/values.js";
import type { ReadRow } from "../../store/packing/events.js";
import { selectWith } from "../../store/sql/tables.js";
import type { Tables } from "../../store/tables.js";
import { lookUp } from "./look-up.js";

type RunColumns = Pick<RunRow, "id" | "tenant" | "run_id" | "position" | "erased">;
type LinkedRow = ReadRow & { run: number; previous: string | null };

const LINKED = `run, ${EVENT_COLUMNS}, (SELECT hash FROM events AS prior
  WHERE prior.run = events.run AND prior.position = events.position - events.earlier - 1) AS previous`;

/** A run of which only some events and values have been read, since it may have a great many. */
export class RunExcerpt {
  readonly id: number;
  readonly tenant: string;
  readonly runId: string;
  /** How many events it has. */
  readonly length: number;
  erased: boolean;
  readonly events = new Map<number, RunEvent>();
  readonly vaults = new Map<ValueRef, Vault>();

  constructor(row: RunColumns) {
    this.id = row.id;
    this.tenant = row.tenant;
    this.runId = row.run_id;
    this.length = row.position;
    this.erased = row.erased !== 0;
  }

  get created(): RunEvent<"RUN_CREATED"> {
    const event = this.event(1);
    if (event.type !== "RUN_CREATED") throw this.corrupt("It does not start with RUN_CREATED.");
    return event;
  }

  /** One that `readEvents` was asked for. */
  event(position: number): RunEvent {
    const event = this.events.get(position);
    if (event === undefined) throw this.corrupt(`Event ${position} is missing.`);
    return event;
  }

  /** One that `readValues` was asked for, unless the run is erased. It is shared, so it must not be changed. */
  value(ref: ValueRef): unknown {
    const vault = this.vaults.get(ref);
    if (vault === undefined) throw this.corrupt(`The value ${ref} is missing.`);
    return vault.get(ref);
  }

  corrupt(problem: string): RumoError {
    return new RumoError("conflict", "JOURNAL_CORRUPT", `The journal of run ${this.runId} is corrupt. ${problem}`);
  }
}

export async function readRuns(
  tables: Tables,
  tenant: string,
  ids: readonly number[],
): Promise<Map<number, RunExcerpt>> {
  const sql = "SELECT id, tenant, run_id, position, erased FROM runs WHERE id IN (?...) AND pruning IS NULL";
  const rows = await tables.select<RunColumns>(sql, [[...new Set(ids)]]);
  return new Map(rows.filter((row) => row.tenant === tenant).map((row) => [row.id, new RunExcerpt(row)]));
}

/** Each is checked against its link of the chain. Those that share its row come with it. */
export async function readEvents(tables: Tables, wanted: readonly (readonly [RunExcerpt, number])[]): Promise<void> {
  const runs = new Map(wanted.map(([run]) => [run.id, run]));
  const keys = wanted
    .filter(([run, position]) => !run.events.has(position))
    .map(([run, position]) => [run.id, position]);
  const found = await lookUp<LinkedRow>(tables, "events", ["run", "position"], keys, LINKED, holdingRow);
  const rows = [...new Map(found.map((row) => [row.sequence, row])).values()];
  const unpack = await selectWith(tables, unpackerFor(rows));
  for (const row of rows) {
    const run = runs.get(row.run) as RunExcerpt;
    const from = { position: row.position - row.earlier - 1, hash: row.previous ?? "" };
    const events = unpack(run, [row], from.hash);
    const [broken] = chainBreaks(run, events, row, from);
    if (broken !== undefined) throw run.corrupt(broken.message);
    for (const { position, body } of events) run.events.set(position, JSON.parse(body));
  }
}

/** A row is filed under the last of its events. */
function holdingRow([run = "", position]: string[]): string[] {
  return [
    run,
    `(SELECT MIN(position) FROM events AS later WHERE later.run = ${run} AND later.position >= ${position})`,
  ];
}

/** Each is checked against its digest. A run may turn out to have been erased meanwhile. */
export async function readValues(
  tables: Tables,
  wanted: readonly (readonly [RunExcerpt, readonly (ValueRef | undefined)[]])[],
): Promise<void> {
  const runs = new Map<number, RunExcerpt>();
  const keys = wanted.flatMap(([run, refs]) => {
    const unread = run.erased ? [] : refs.filter((ref): ref is ValueRef => ref !== undefined && !run.vaults.has(ref));
    if (unread.length > 0 && !runs.has(run.id)) unread.push(SECRET_REF);
    if (unread.length > 0) runs.set(run.id, run);
    return unread.map((ref) => [run.id, ref]);
  });
  const rows = await lookUp<ValueRow>(tables, "run_values", ["run", "ref"], keys, "run, ref, body");
  for (const [id, values] of groupBy(rows.flatMap(valuesInRow), (row) => String(row.run))) {
    const run = runs.get(Number(id)) as RunExcerpt;
    const texts = new Map(values.map(({ ref, body }) => [ref, body]));
    const secret = texts.get(SECRET_REF);
    texts.delete(SECRET_REF);
    run.erased ||= secret === null;
    if (typeof secret !== "string") continue;
    const vault = new Vault(secret, texts);
    for (const ref of texts.keys()) run.vaults.set(ref, vault);
  }
}
