import type { RunEvent } from "../../model/events.js";
import type { Plan } from "../../model/plan.js";
import { readsCopied } from "./apply-copies.js";
import * as people from "./apply-people.js";
import * as plans from "./apply-plan.js";
import * as steps from "./apply-step.js";
import { timeBetween } from "./key-age.js";
import { isLandmark } from "./landmarks.js";
import { RunState } from "./run-state.js";

/** A run's state from its events alone: no catalog, no policy and no values are needed. */
export function replay(runId: string, events: readonly RunEvent[], plansByRef: Map<string, Plan>): RunState {
  const [created] = events;
  if (created?.type !== "RUN_CREATED") throw new Error(`Run ${runId} does not start with RUN_CREATED.`);
  const state = new RunState(runId, created, plansByRef);
  for (const event of events) applyEvent(state, event);
  return state;
}

export function applyEvent(state: RunState, event: RunEvent): void {
  state.position++;
  state.elapsedMs += timeBetween(state.updatedAt, event.at);
  state.updatedAt = event.at;
  if (isLandmark(event)) state.landmarks.push({ position: state.position, event });
  // The table is keyed by type, so the entry found always takes this event.
  const apply = APPLY[event.type] as ((state: RunState, event: RunEvent) => void) | null;
  apply?.(state, event);
}

/** The state as it was before its last event, which ended the run. */
export function undoEnding(state: RunState): void {
  state.position--;
  state.status = "RUNNING";
  state.outputs = [];
  state.error = undefined;
  state.root.outcome = undefined;
  state.dirty.add(state.root);
}

function addPlanningUsage(state: RunState, { usage }: RunEvent<"RUN_CREATED" | "MODEL_CONSULTED">): void {
  steps.addUsage(state, usage);
  state.planningModelCalls += usage?.modelCalls ?? 0;
}

/** `null` marks an event that is only for the record. */
const APPLY: { [Type in RunEvent["type"]]: ((state: RunState, event: RunEvent<Type>) => void) | null } = {
  RUN_CREATED(state, event) {
    plans.setInputs(state.root, event.inputs, (name) => event.untrusted?.includes(name) === true);
    addPlanningUsage(state, event);
  },
  PLAN_STARTED: plans.planStarted,
  ITEMS_FOUND: plans.itemsFound,
  ITEM_CHANGED(state, { item, inputs }) {
    const track = state.track(item);
    plans.setInputs(track, inputs, (name) => track.inputs.get(name)?.untrusted === true);
  },
  ITEM_REFUSED: plans.itemRefused,
  ITEM_ENDED: plans.itemEnded,
  ITEMS_STOPPING(state, { cause, error }) {
    state.stopping = [...state.stopping, { cause, error }];
  },
  ITEMS_STOPPED(state) {
    state.stopping = state.stopping.slice(1);
  },

  PLAN_STEP_STARTED: steps.stepStarted,
  STEP_DENIED(state, { stepId }) {
    if (stepId !== undefined) state.step(stepId).edit().wasDenied = true;
  },
  RECEIPT_RECORDED: steps.receiptRecorded,
  RECEIPT_CHECKED: steps.receiptChecked,
  PLAN_STEP_COMPLETED: steps.stepCompleted,
  PLAN_STEP_SKIPPED: steps.stepSkipped,
  PLAN_STEP_FAILED: steps.stepFailed,
  PLAN_STEP_DEFERRED: steps.stepDeferred,
  PLAN_STEP_INTERRUPTED: steps.stepInterrupted,
  PLAN_STEPS_DROPPED: steps.stepsDropped,
  READS_REOPENED: steps.readsReopened,
  READS_COPIED: readsCopied,
  FACTS_WITHDRAWN: steps.factsWithdrawn,
  COMPENSATION_PLANNED: steps.compensationPlanned,
  DRY_RUN_ENDED(state, { stepId, key, ok, result }) {
    state.step(stepId).edit().dryRun = { key, ok, result };
  },

  QUESTION_ASKED: people.questionAsked,
  QUESTION_ANSWERED: null,
  CONFIRMATION_REQUESTED: people.confirmationRequested,
  CONFIRMATION_APPROVED: people.confirmationApproved,
  CONFIRMATION_REJECTED(state) {
    if (state.latestConfirmation !== undefined) state.latestConfirmation.status = "rejected";
  },
  CONFIRMATION_VOIDED: people.confirmationVoided,
  REVIEW_REQUESTED: people.reviewRequested,
  REVIEW_SETTLED: people.reviewSettled,
  CANCEL_REQUESTED(state) {
    state.cancelled = true;
    state.root.halted = undefined;
  },

  SIGNAL_RECEIVED(state) {
    state.hasFreshSignal = true;
  },
  INPUT_CORRECTED(state, event) {
    plans.setInputs(state.root, event.inputs, () => false);
    for (const { approval } of state.root.steps) {
      if (approval !== undefined) approval.frozen = false;
    }
  },
  INPUT_AMENDED: people.inputAmended,
  AUTHORITY_CHANGED(state, event) {
    state.principal = { ...state.principal, roles: event.roles };
    state.revoked = event.revoked === true;
    state.revocations++;
  },
  PLAN_DEGRADED(state) {
    state.degraded = true;
  },
  PLAN_INVALIDATED: plans.planInvalidated,
  MODEL_CONSULTED: addPlanningUsage,
  PLAN_REPLANNED: plans.planChanged,
  BRANCH_TAKEN: plans.planChanged,
  PLAN_ABANDONED: plans.planAbandoned,

  RUN_WAITING(state, event) {
    state.status = event.status;
    state.pause = event.pause;
  },
  RUN_RESUMED(state) {
    state.status = "RUNNING";
    state.pause = undefined;
    state.session++;
  },
  PLAN_COMPLETED(state, event) {
    state.status = "COMPLETED";
    state.outputs = event.outputs;
  },
  RUN_FAILED(state, event) {
    state.status = "FAILED";
    state.error = event.error;
  },
  RUN_CANCELLED(state, event) {
    state.status = "CANCELLED";
    state.error = event.error;
  },
};
