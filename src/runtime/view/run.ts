import type { FactRefs } from "../../model/events.js";
import {
  hasEnded,
  type Question,
  type Review,
  type Run,
  type RunError,
  type RunItem,
  type RunStep,
} from "../../model/run.js";
import { openReviews } from "../actions/settle.js";
import { atOnce, eachBySlice, type Sliced } from "../items/slices.js";
import { jointFingerprint } from "../state/review.js";
import type { RunState } from "../state/run-state.js";
import { isToolCall, toolOf } from "../state/run-state.js";
import type { Step } from "../state/step.js";
import type { Track } from "../state/track.js";
import { instanceOf } from "../steps/gather.js";
import type { Vault } from "../vault.js";
import { viewAmendments } from "./amendments.js";
import { viewConfirmation } from "./confirmation.js";
import { viewGrants } from "./grants.js";
import { viewReviews } from "./reviews.js";
import { isoTime, ValueReader, withoutAbsent } from "./values.js";

/** A run as users see it. Without a vault, its values have been erased. */
export function viewRun(state: RunState, vault: Vault | undefined): Run {
  return atOnce(viewInSlices(state, vault));
}

/** All but its lists is of the moment at which it begins. Those of a run that moves meanwhile may be further on. */
export function* viewInSlices(state: RunState, vault: Vault | undefined): Sliced<Run> {
  const values = new ValueReader(vault);
  const open = hasEnded(state.status) ? [] : openReviews(state);
  const asked = state.status === "AWAITING_CONFIRMATION" ? state.openConfirmation : undefined;
  const atRest = state.status !== "RUNNING" && state.root.halted === undefined;
  const sleeps = state.status === "RUNNING" && state.sleeping.size > 0;
  const recorded = state.pause === undefined ? state.error : { code: "PAUSED", message: state.pause.message };
  const error = recorded && values.error(recorded);
  const outputs = state.status === "COMPLETED" ? state.outputs : outputsSoFar(state.root);

  const run: Run = {
    runId: state.runId,
    tenant: state.principal.tenant,
    user: state.principal.user,
    goalId: state.created.goalId,
    status: state.status,
    health: state.health,
    planId: state.root.plan?.planId,
    tool: isToolCall(state) ? toolOf(state) : undefined,
    createdAt: isoTime(state.created.at),
    updatedAt: isoTime(state.updatedAt),
    steps: [],
    confirmation: undefined,
    grants: viewGrants(state),
    amendments: viewAmendments(state, values),
    questions: undefined,
    reviews: undefined,
    reviewsFingerprint: undefined,
    writes: [],
    items: undefined,
    totals: undefined,
    error,
    replans: state.replans,
    outputs: values.erased ? {} : values.facts(outputs, state.sensitive),
    usage: state.usage,
    pauseId: state.pause?.id,
    wakeAt: sleeps ? isoTime(nextWake(state)) : undefined,
    erased: values.erased || undefined,
  };
  if (asked !== undefined) run.confirmation = yield* viewConfirmation(state, asked, values);

  const steps: RunStep[] = [];
  const writes: Run["writes"][number][] = [];
  const questions: Question[] = [];
  const items: RunItem[] | undefined = state.items && [];
  yield* eachBySlice([state.root].concat(state.items ?? []), (track) => {
    for (const step of track.steps) steps.push(viewStep(step, values));
    writes.push(...viewWrites(track.steps, atRest));
    if (track.active.size > 0) questions.push(...viewQuestions(track.steps, values));
    if (track.item !== undefined) items?.push(viewItem(track, values, state.sensitive));
  });
  Object.assign(run, { steps, writes, items, totals: items && totalsOf(items, state.duplicates) });
  if (questions.length > 0) run.questions = questions;
  if (open.length > 0) {
    run.reviews = yield* viewReviews(state, open, values);
    run.reviewsFingerprint = jointFingerprint(run.reviews);
  }
  if (run.status === "REQUIRES_REVIEW") run.error = run.reviews?.[0] && errorOfReview(run.reviews[0]);
  return withoutAbsent(run);
}

function viewStep(step: Step, values: ValueReader): RunStep {
  const { startedAt, endedAt, error } = step;
  const view: RunStep = {
    id: step.id,
    capabilityId: step.capabilityId,
    status: step.status,
    effect: step.effect,
    dependsOn: step.dependsOn.map((earlier) => earlier.id),
    attempts: step.sendings,
    estimatedMs: step.planned?.latencyMs ?? 0,
  };
  if (startedAt !== undefined) view.startedAt = isoTime(startedAt);
  if (startedAt !== undefined && endedAt !== undefined) view.durationMs = endedAt - startedAt;
  if (step.track.item !== undefined) view.item = step.track.item;
  if (step.planned?.agentId !== undefined) view.agentId = step.planned.agentId;
  if (step.verifies !== undefined) view.verifies = step.verifies.id;
  if (step.compensates !== undefined) view.compensates = step.compensates.id;
  if (error !== undefined) view.error = { code: error.class, message: values.text(error.message) };
  if (view.error !== undefined && error?.details !== undefined) view.error.details = values.value(error.details);
  return view;
}

/** A compensation shows as the outcome of its write, and by itself only while it is in doubt. */
function viewWrites(steps: readonly Step[], atRest: boolean): Run["writes"] {
  const writes: Run["writes"][number][] = [];
  for (const step of steps) {
    if (!step.isWrite) continue;
    const inDoubt = step.doubt || step.unaccounted || (step.status === "RUNNING" && !atRest);
    if (!inDoubt && !step.partial && (step.status !== "COMPLETED" || step.compensates !== undefined)) continue;
    const settled = step.compensation?.holds ? "compensated" : "applied";
    const outcome = inDoubt ? "inDoubt" : settled;
    writes.push(withoutAbsent({ stepId: step.id, capabilityId: step.capabilityId, outcome, item: step.track.item }));
  }
  return writes;
}

/** A review as the error of its run. */
function errorOfReview({ at: _a, roles: _r, openToRequester: _o, write: _w, ...error }: Review): RunError {
  return error;
}

function viewQuestions(steps: readonly Step[], values: ValueReader): NonNullable<Run["questions"]> {
  return steps.flatMap(({ id, question }) =>
    question === undefined
      ? []
      : [
          withoutAbsent({
            stepId: id,
            question: values.text(question.text),
            role: question.role,
            schema: question.schema,
            fingerprint: question.fingerprint,
          }),
        ],
  );
}

function viewItem(track: Track, values: ValueReader, sensitive: readonly string[]): RunItem {
  const inputs: FactRefs = [...track.inputs].map(([name, { ref }]) => [name, ref]);
  const error = track.reviews[0] ?? track.abandoned?.error ?? track.refusal;
  return withoutAbsent({
    item: track.item ?? 0,
    input: values.facts(inputs, sensitive),
    outcome: itemOutcome(track),
    error: error && values.error(error),
  });
}

function itemOutcome({ outcome, refusal, reviews }: Track): RunItem["outcome"] {
  if (outcome === undefined) return reviews.length > 0 ? "review" : "pending";
  return outcome === "completed" && refusal !== undefined ? "diverted" : outcome;
}

function totalsOf(items: readonly RunItem[], duplicates: number): Run["totals"] {
  const totals: NonNullable<Run["totals"]> = { items: items.length, duplicates };
  for (const { outcome } of items) totals[outcome] = (totals[outcome] ?? 0) + 1;
  return totals;
}

/** The goal's facts that steps have provided and that still stand. */
function outputsSoFar(root: Track): FactRefs {
  return root.outputs.flatMap((source) => {
    const stands = source.step?.holds && !source.step.compensation?.holds && source.path === undefined;
    const instance = stands ? instanceOf(root, source) : undefined;
    return instance === undefined ? [] : [[source.name, instance.ref] as const];
  });
}

function nextWake(state: RunState): number {
  const { deadlineAt = -1, updatedAt } = state;
  let earliest = deadlineAt >= updatedAt ? deadlineAt + 1 : Number.POSITIVE_INFINITY;
  for (const { sleep } of state.sleeping) earliest = Math.min(earliest, sleep?.until ?? earliest);
  return earliest;
}
