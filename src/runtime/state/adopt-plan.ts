import type { PlanChange } from "../../model/events.js";
import type { Binding, Plan, PlanStep } from "../../model/plan.js";
import { addStep, setStatus, unwire, wire } from "./graph.js";
import type { RunState } from "./run-state.js";
import { type Source, Step } from "./step.js";
import { prefixOf } from "./step-index.js";
import type { Track } from "./track.js";

type Carried = Pick<PlanChange, "kept" | "promised">;

/**
 * Makes `plan` the rest of a track's work. A step that the old plan had not run keeps its identity
 * when the new plan uses the same capability, and with it its approval and its idempotency key.
 */
export function adoptPlan(state: RunState, track: Track, plan: Plan, carried?: Carried): void {
  const spare = carried === undefined ? undefined : spareSteps(track, new Set(carried.kept));
  const promised = new Map(carried?.promised.map(([name, stepId]) => [name, state.step(stepId)]));
  // The rest of a plan from elsewhere may use one capability many times, so it names the run's steps by their ids.
  const namesSteps = carried !== undefined && track.goalId === undefined;
  const byPlanId = new Map<string, Step>(namesSteps ? track.steps.map((step) => [step.id, step]) : []);
  track.plan = plan;
  track.generation++;

  const sourceOf = (binding: Binding): Source => {
    const fact = binding.fact ?? binding.name;
    const step = binding.step === undefined ? (promised.get(fact) ?? holder(track, fact)) : byPlanId.get(binding.step);
    return { name: binding.name, fact, step, path: binding.path };
  };
  for (const planned of plan.steps) {
    const same = spare?.get(planned.capabilityId) ?? [];
    const index = namesSteps ? same.findIndex((step) => step.id === planned.id) : 0;
    const [earlier] = index < 0 ? [] : same.splice(index, 1);
    byPlanId.set(planned.id, earlier ?? newStep(state, track, planned));
  }
  for (const planned of plan.steps) {
    const step = byPlanId.get(planned.id) as Step;
    const links = step.relink();
    links.sources = planned.bindings.map(sourceOf);
    links.sameValues = planned.sameValues?.map(([first, second]) => [sourceOf(first), sourceOf(second)]);
    connect(state, step, planned, byPlanId);
  }
  const branches = plan.branches.map((branch) => ({
    expression: branch.expression,
    step: branch.stepId === undefined ? undefined : byPlanId.get(branch.stepId),
    fact: branch.fact,
    sources: branch.bindings.map(sourceOf),
  }));
  track.setEnds(plan.outputs.map(sourceOf), branches);

  if (spare !== undefined) discard(state, track, [...spare.values()].flat());
  // In a plan from elsewhere, another source of the same name may be about something else.
  if (carried !== undefined && !namesSteps) {
    for (const id of carried.kept) followProviders(state, state.step(id), plan, sourceOf);
  }
  state.dirty.add(track);
}

/** A check that is carried over takes a fact from its new provider, if the step that was to provide it has gone. */
function followProviders(state: RunState, check: Step, plan: Plan, sourceOf: (binding: Binding) => Source): void {
  const isGone = (step: Step | undefined): boolean => step?.status === "CANCELLED" || step?.status === "FAILED";
  if (check.verifies === undefined || check.status !== "PENDING" || !check.dependsOn.some(isGone)) return;

  const bindings = [...plan.steps.flatMap((step) => step.bindings), ...plan.outputs];
  check.relink().sources = check.sources.map((source) => {
    if (!isGone(source.step)) return source;
    const binding = bindings.find(({ name, fact = name }) => fact === source.fact) ?? { name: source.fact };
    return { ...source, step: sourceOf(binding).step ?? source.step };
  });
  const earlier = [
    ...check.dependsOn.filter((step) => !isGone(step)),
    ...check.sources.flatMap(({ step }) => step ?? []),
  ];
  wire(state, check, [...new Set(earlier)], []);
}

function holder(track: Track, fact: string): Step | undefined {
  const provider = track.providers.get(fact);
  return provider?.holds ? provider : undefined;
}

function spareSteps(track: Track, kept: ReadonlySet<string>): Map<string, Step[]> {
  const spare = new Map<string, Step[]>();
  for (const step of track.steps) {
    const unrun = step.status === "PENDING" || step.status === "WAITING" || step.status === "WITHDRAWN";
    // A refused write may be tried again after a fresh read, or after a review.
    const refused = step.status === "FAILED" && !track.excluded.some((gone) => gone.capabilityId === step.capabilityId);
    if (!(unrun || refused) || kept.has(step.id)) continue;
    const same = spare.get(step.capabilityId);
    if (same === undefined) spare.set(step.capabilityId, [step]);
    else same.push(step);
  }
  return spare;
}

function newStep(state: RunState, track: Track, planned: PlanStep): Step {
  let id = prefixOf(track) + planned.id + (track.generation === 1 ? "" : `.${track.generation}`);
  // A plan from elsewhere names its own steps, and may have used this very name.
  while (state.steps.get(id) !== undefined) id += "'";
  const step = new Step(id, planned.capabilityId, planned.effect, track);
  addStep(state, step);
  return step;
}

function connect(state: RunState, step: Step, planned: PlanStep, byPlanId: ReadonlyMap<string, Step>): void {
  const dependsOn = new Set(planned.dependsOn.map((id) => byPlanId.get(id) as Step));
  for (const source of step.sources) {
    if (source.step !== undefined) dependsOn.add(source.step);
  }
  const earlier = [...dependsOn];
  step.planned = planned;
  step.afterWrite = earlier.some((other) => other.isWrite || other.afterWrite);
  step.reopened = undefined;
  const record = step.edit();
  record.attempts = 0;
  record.wasDenied = false;
  record.pollingSince = undefined;
  const links = step.relink();
  links.verifier = undefined;
  links.verifies = planned.verifies === undefined ? undefined : byPlanId.get(planned.verifies);
  if (links.verifies !== undefined) links.verifies.relink().verifier = step;

  // Reads that no write precedes run first, even where the schedule gave a write the pool first.
  const leads = !step.isWrite && !step.afterWrite;
  const waitsFor = (planned.waitsFor ?? [])
    .map((id) => byPlanId.get(id) as Step)
    .filter((other) => !dependsOn.has(other) && !(leads && (other.isWrite || other.afterWrite)));
  wire(state, step, earlier, waitsFor);
}

/** What never ran leaves the run; what did stays on the record. */
function discard(state: RunState, track: Track, steps: readonly Step[]): void {
  const forgotten = new Set<Step>();
  for (const step of steps) {
    if (!step.isUnfinished) continue;
    unwire(step);
    setStatus(state, step, step.revision > 0 ? "WITHDRAWN" : "CANCELLED");
    if (step.calls === 0 && step.revision === 0) forgotten.add(step);
  }
  if (forgotten.size > 0) track.steps = track.steps.filter((step) => !forgotten.has(step));
}
