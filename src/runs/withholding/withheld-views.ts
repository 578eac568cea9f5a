import { type Sensitivity, sensitivityOf } from "../../catalog/sensitivity.js";
import { restoreCatalog } from "../../catalog/snapshot.js";
import { RumoError } from "../../model/diagnostic.js";
import type { DocumentRef, RunEvent } from "../../model/events.js";
import type { Run } from "../../model/run.js";
import type { Context } from "../../operations/context.js";
import { catalogDocument } from "../../runtime/documents.js";
import { atOnce, eachBySlice, isLong, type Sliced } from "../../runtime/items/slices.js";
import { viewSimulation } from "../../runtime/view/simulation.js";
import { withoutAbsent } from "../../runtime/view/values.js";
import { type LoadedRun, loadRun } from "../../store/load-run.js";
import { loadEvenIfPruned, viewPruned } from "../../store/pruned-run.js";
import { paced, showState } from "../../store/show-state.js";
import type { RunKey, Store } from "../../store/store.js";
import { locate } from "../reading.js";
import { RUN, type Shape, SIMULATION, withheld } from "./view-shapes.js";
import { NO_SECRETS, type Secrets, Withholding } from "./withholding.js";

const MOST_SNAPSHOTS = 64;
const bySnapshot = new Map<DocumentRef, Sensitivity>();

/** Of a catalog that a run was planned under. A later edit must not uncover that run's values. */
async function sensitivityOfSnapshot(store: Store, tenant: string, ref: DocumentRef): Promise<Sensitivity> {
  const known = bySnapshot.get(ref);
  if (known !== undefined) return known;
  const text = (await store.documents(tenant, [ref])).get(ref);
  if (text === undefined) {
    const message = "The run's stored catalog is missing, so it is not known which of its values are sensitive.";
    throw new RumoError("conflict", "JOURNAL_CORRUPT", message);
  }
  const sensitivity = sensitivityOf(restoreCatalog(text));
  if (bySnapshot.size >= MOST_SNAPSHOTS) bySnapshot.clear();
  bySnapshot.set(ref, sensitivity);
  return sensitivity;
}

/** A fact is sensitive if the catalog in force says so, or any that the run was planned under. */
async function sensitivitiesOf(
  context: Pick<Context, "catalogs" | "storage">,
  tenant: string,
  plannedUnder: readonly DocumentRef[],
): Promise<Sensitivity[]> {
  // Looking back needs no catalog.
  const catalog = context.catalogs.inForceIfAny?.catalog;
  const { store } = await context.storage.memory();
  const earlier = new Set(plannedUnder);
  if (catalog !== undefined) earlier.delete(catalogDocument(catalog)[0]);
  const pinned = await Promise.all([...earlier].map((ref) => sensitivityOfSnapshot(store, tenant, ref)));
  return catalog === undefined ? pinned : [sensitivityOf(catalog), ...pinned];
}

export async function secretsOf(
  context: Pick<Context, "catalogs" | "storage">,
  { state, vault }: LoadedRun,
): Promise<Secrets> {
  return paced(Withholding.of(await sensitivitiesOf(context, state.principal.tenant, state.catalogs), state, vault));
}

export async function showWithheld({ state, vault }: LoadedRun, secrets: Secrets): Promise<Run> {
  const run = await showState(state, vault);
  if (!isLong(state)) return withheld(run, RUN, secrets);
  return secrets === NO_SECRETS ? run : paced(withheldInSlices(run, secrets));
}

function* withheldInSlices(run: Run, secrets: Secrets): Sliced<Run> {
  const { steps, items = [], questions, reviews, confirmation, ...rest } = run;
  const shown = withheld({ ...rest, confirmation: confirmation && { ...confirmation, writes: [] } }, RUN, secrets);
  function* list<Entry>(entries: readonly Entry[], shape: unknown): Sliced<Entry[]> {
    const all: Entry[] = [];
    yield* eachBySlice(entries, (entry) => all.push(withheld(entry, shape as Shape, secrets)));
    return all;
  }
  const writes = yield* list(confirmation?.writes ?? [], (RUN.confirmation as Shape).writes);
  return withoutAbsent({
    ...shown,
    steps: yield* list(steps, RUN.steps),
    items: yield* list(items, RUN.items),
    questions: questions && (yield* list(questions, RUN.questions)),
    reviews: reviews && (yield* list(reviews, RUN.reviews)),
    confirmation: shown.confirmation && { ...shown.confirmation, writes },
  });
}

/** The run without its sensitive values. It is read again, so that the view and its secrets are of one moment. */
export async function withheldRun(
  context: Context,
  { tenant, runId, user }: Run,
): Promise<{ run: Run; secrets: Secrets; events: readonly RunEvent[] }> {
  const loaded = await loadEvenIfPruned(...(await locate(context, runId, { tenant })));
  // What is left of a pruned run holds no value.
  if ("tombstone" in loaded)
    return {
      run: viewPruned(loaded.tombstone, user),
      secrets: await secretsOfCatalogs(context, tenant, []),
      events: [],
    };
  const secrets = await secretsOf(context, loaded);
  return {
    run: await showWithheld(loaded, secrets),
    secrets,
    events: loaded.state.landmarks.map(({ event }) => event),
  };
}

/** In place of `viewSimulation`, since a simulation is not stored and cannot be read again. */
export const viewWithheldSimulation: typeof viewSimulation = (planning, supposed, session) => {
  const simulation = viewSimulation(planning, supposed, session);
  if (session === undefined) return simulation;
  const secrets = atOnce(Withholding.of([sensitivityOf(session.world.catalog)], session.state, session.vault));
  return withheld(simulation, SIMULATION, secrets);
};

/** For what does not say where its texts came from: any may quote a sensitive fact, if a catalog of these runs has one. */
export async function secretsOfCatalogs(context: Context, tenant: string, runIds: Iterable<string>): Promise<Secrets> {
  const { store } = await context.storage.memory();
  const runs = await Promise.all([...runIds].map((runId) => catalogsOf(store, { tenant, runId })));
  const declared = await sensitivitiesOf(context, tenant, runs.flat());
  return {
    hidesFact: (name) => declared.some(({ facts }) => facts.has(name)),
    hidesTexts: () => declared.some(({ facts }) => facts.size > 0),
  };
}

async function catalogsOf(store: Store, key: RunKey): Promise<readonly DocumentRef[]> {
  try {
    return (await loadRun(store, key)).state.catalogs;
  } catch (error) {
    if (error instanceof RumoError && ["RUN_NOT_FOUND", "RUN_PRUNED"].includes(error.code)) return [];
    throw error;
  }
}
