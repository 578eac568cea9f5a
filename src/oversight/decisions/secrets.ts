import { sensitivityOf } from "../../catalog/sensitivity.js";
import { restoreCatalog } from "../../catalog/snapshot.js";
import type { Catalog } from "../../model/catalog.js";
import type { DocumentRef, FactRefs, RunEvent, ValueRef } from "../../model/events.js";
import { factBehind } from "../../planner/validate/literals.js";
import { compileExpression } from "../../policy/expression.js";
import type { Store } from "../../store/store.js";
import type { RecordedDecision } from "./recorded.js";
import { type RunExcerpt, readEvents, readValues } from "./run-excerpts.js";

/** A run up to this size is read whole, to find the sensitive values that its decisions could repeat. */
const SHORT_RUN = { events: 100, bytes: 128 * 1024 };
const MOST_SNAPSHOTS = 256;

/** Holds nothing for a catalog that declares no fact sensitive. */
const snapshots = new Map<DocumentRef, Catalog | undefined>();

/** What is sensitive in one run, by the catalog that it was planned under or the one in force. */
export interface RunSecrets {
  /** Those of the two that declare anything. */
  catalogs: readonly Catalog[];
  hides(fact: string): boolean;
  /** Its sensitive values, which have been read. Absent if the run is too long to look through. */
  refs: readonly ValueRef[] | undefined;
}

/** Leaves out the runs in which nothing can be sensitive. */
export async function secretsOfRuns(
  store: Store,
  inForce: Catalog | undefined,
  batch: readonly RecordedDecision[],
): Promise<Map<RunExcerpt, RunSecrets>> {
  const secrets = new Map<RunExcerpt, RunSecrets>();
  const declaring = inForce !== undefined && sensitivityOf(inForce).facts.size > 0 ? [inForce] : [];
  for (const run of new Set(batch.map((each) => each.run))) {
    const own = run.erased ? undefined : await declaringSnapshot(store, run);
    const catalogs = own === undefined ? declaring : [own, ...declaring];
    if (catalogs.length > 0 && !run.erased)
      secrets.set(run, { catalogs, hides: hiding(catalogs, run), refs: undefined });
  }

  const short = await shortRuns(store, [...secrets.keys()]);
  const everyEvent = (run: RunExcerpt) => Array.from({ length: run.length }, (_, index) => [run, index + 1] as const);
  await readEvents(store.tables, short.flatMap(everyEvent));
  const wanted = short.map((run) => {
    const own = secrets.get(run) as RunSecrets;
    own.refs = sensitiveRefs([...run.events.values()].flatMap(factsIn), own);
    return [run, own.refs] as const;
  });
  await readValues(store.tables, wanted);
  return secrets;
}

export function sensitiveRefs(facts: FactRefs, { hides }: RunSecrets): ValueRef[] {
  return [...new Set(facts.flatMap(([name, ref]) => (ref !== undefined && hides(name) ? ref : [])))];
}

async function declaringSnapshot(store: Store, run: RunExcerpt): Promise<Catalog | undefined> {
  const ref = run.created.catalog;
  if (snapshots.has(ref)) return snapshots.get(ref);
  const text = (await store.documents(run.tenant, [ref])).get(ref);
  if (text === undefined) throw run.corrupt("Its catalog is missing, so it is not known which values are sensitive.");
  const catalog = text.includes('"sensitive":true') ? restoreCatalog(text) : undefined;
  if (snapshots.size >= MOST_SNAPSHOTS) snapshots.clear();
  snapshots.set(ref, catalog);
  return catalog;
}

function hiding(catalogs: readonly Catalog[], { created }: RunExcerpt): RunSecrets["hides"] {
  const isDeclared = (name: string): boolean => catalogs.some((catalog) => sensitivityOf(catalog).facts.has(name));
  // An item is cut from its list.
  const ofItems = catalogs.flatMap(({ goals }) => {
    const each = goals.get(created.goalId ?? "")?.each;
    if (each === undefined) return [];
    const inputs = Object.entries(each.with);
    return inputs.filter(([, source]) => [each.in, ...compileExpression(source).facts].some(isDeclared));
  });
  return (name) => isDeclared(factBehind(name) ?? name) || ofItems.some(([input]) => input === name);
}

async function shortRuns({ tables }: Store, runs: readonly RunExcerpt[]): Promise<RunExcerpt[]> {
  const few = runs.filter((run) => run.length <= SHORT_RUN.events);
  if (few.length === 0) return [];
  const sql = `SELECT run FROM events WHERE run IN (?...) GROUP BY run HAVING SUM(octet_length(body)) <= ${SHORT_RUN.bytes}`;
  const short = new Set((await tables.select<{ run: number }>(sql, [few.map((run) => run.id)])).map((row) => row.run));
  return few.filter((run) => short.has(run.id));
}

function factsIn(event: RunEvent): FactRefs {
  if ("inputs" in event) return event.inputs;
  if ("outputs" in event) return event.outputs;
  if (event.type === "ITEMS_FOUND") return event.items.flat();
  return event.type === "PLAN_STEP_STARTED" || event.type === "STEP_DENIED" ? event.facts : [];
}
