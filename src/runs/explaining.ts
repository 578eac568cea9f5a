import { restoreCatalog } from "../catalog/snapshot.js";
import { type Memory, planWith } from "../engines/conditions.js";
import type { Catalog } from "../model/catalog.js";
import type { RunEvent } from "../model/events.js";
import { newFacts } from "../model/facts.js";
import type { Language, PlanningResult } from "../model/planning.js";
import type { RunExplanation } from "../model/run-explanation.js";
import type { Context } from "../operations/context.js";
import { createPlanner } from "../planner/planner.js";
import { loadPolicy } from "../policy/engine.js";
import { viewExplanation } from "../runtime/view/explanation.js";
import type { LoadedRun } from "../store/load-run.js";
import { explainDenial } from "./denials/explain.js";
import type { ExplainOptions } from "./options.js";
import { loadNamedRun } from "./reading.js";
import { shownInputs } from "./shown-inputs.js";
import { timelineOf } from "./timeline.js";

export async function explainRun(context: Context, runId: string, options: ExplainOptions): Promise<RunExplanation> {
  const { language } = options;
  const loaded = await loadNamedRun(context, runId, options);
  const { state, vault } = loaded;
  const events = await loaded.story();
  const started = events.find((event) => event.type === "PLAN_STARTED");
  const { store } = await context.storage.memory();
  const timeline = await timelineOf(context, loaded, events);
  if (started === undefined) return { ...(await explainDenial(store, loaded)), timeline };
  const changes = events.filter((event) => event.type === "PLAN_REPLANNED" || event.type === "BRANCH_TAKEN");
  const latest = changes.findLast(({ item }) => item === undefined);
  const wanted = [state.created.catalog, started.planning, started.estimates, latest?.planning];
  const documents = await store.documents(
    state.principal.tenant,
    wanted.filter((ref) => ref !== undefined),
  );
  const [recorded, replanning] = [started.planning, latest?.planning].map((ref) => {
    const text = ref && documents.get(ref);
    return text ? (JSON.parse(text) as PlanningResult) : undefined;
  });

  const estimatesText = started.estimates && documents.get(started.estimates);
  const conditions = estimatesText
    ? { ...started.conditions, estimates: JSON.parse(estimatesText) }
    : started.conditions;

  const snapshot = state.created.goalId === undefined ? undefined : documents.get(state.created.catalog);
  const pinned = snapshot === undefined ? undefined : restoreCatalog(snapshot);
  const again = await planAgain(await context.storage.memory(), loaded, { ...started, conditions }, pinned, language);
  const fingerprint = again?.selectedPlan?.fingerprint;
  const reproduced = fingerprint === state.plan(started.plan).fingerprint;
  // The record is what the requester was told. Only another language calls for the new telling of it.
  const planning = reproduced && language !== undefined ? again : recorded;
  const reproduction = reproduced ? { reproduced, fingerprint } : { reproduced, fingerprint, reason: whyNot(loaded) };
  const input = pinned && shownInputs(loaded, pinned);
  return viewExplanation(state, events, vault, { input, planning, replanning, reproduction, timeline });
}

/** Plans from the run's own snapshot, with the inputs, conditions and search effort that it recorded. */
async function planAgain(
  memory: Memory,
  { state, vault }: LoadedRun,
  started: RunEvent<"PLAN_STARTED">,
  catalog: Catalog | undefined,
  language: Language | undefined,
): Promise<PlanningResult | undefined> {
  const { goalId, principal, preferences, inputs, at } = state.created;
  if (goalId === undefined || catalog === undefined) return undefined;
  const planner = createPlanner(catalog, await loadPolicy(catalog.policies), () => performance.now());
  const facts = newFacts();
  for (const [name, ref] of inputs) if (vault !== undefined && ref !== undefined) facts[name] = vault.get(ref);
  return planWith({ catalog, planner }, memory, {
    goalId,
    principal,
    now: started.plannedAt ?? at,
    facts,
    promised: vault === undefined ? inputs.map(([name]) => name) : undefined,
    preferences: { ...preferences, language: language ?? preferences.language },
    conditions: started.conditions,
    modelCallsSpent: state.created.usage?.modelCalls,
    runnable: true,
    effort: started.effort,
  });
}

function whyNot({ state, vault }: LoadedRun): string {
  if (state.created.goalId === undefined) return "The plan came from elsewhere, so there was no search to repeat.";
  if (vault === undefined) return "The inputs have been erased, and the choice turned on them.";
  return "This version of the planner chooses another plan from the same catalog and conditions.";
}
