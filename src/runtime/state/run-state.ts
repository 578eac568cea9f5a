import type { DocumentRef, EventData, FactRefs, RecordedError, RunEvent, ValueRef } from "../../model/events.js";
import type { Usage } from "../../model/failure.js";
import type { GrantTerms } from "../../model/grant.js";
import type { Plan } from "../../model/plan.js";
import type { Principal } from "../../model/principal.js";
import type { Released, Trial } from "../../model/released.js";
import type { Health, RunStatus } from "../../model/run.js";
import { TOOL_MARK, toolOfGoalId } from "../../model/tool-call.js";
import type { ItemList } from "./item-list.js";
import type { Landmark } from "./landmarks.js";
import type { Step } from "./step.js";
import { StepIndex } from "./step-index.js";
import { Track } from "./track.js";

export interface ConfirmationState {
  request: RunEvent<"CONFIRMATION_REQUESTED">;
  /** The step of each of its writes. */
  steps: Step[];
  approvals: { by: Principal; at: number; note?: ValueRef | undefined }[];
  status: "open" | "approved" | "rejected" | "voided";
  voidReason?: string;
  /** The grant that approved it, if no person did. */
  grant?: GrantTerms | undefined;
  /** The amendment whose values it approved. */
  amendment?: Amending["event"] | undefined;
}

/** An amendment whose writes have yet to be approved in full. */
export interface Amending {
  event: RunEvent<"INPUT_AMENDED">;
  /** What the amender saw, with their approval, until that is void or the next confirmation opens. */
  approved: ConfirmationState | undefined;
}

/** All that a run's events say. Only `applyEvent` changes what it means. */
export class RunState {
  readonly runId: string;
  readonly created: RunEvent<"RUN_CREATED">;
  principal: Principal;
  revoked = false;

  status: RunStatus = "RUNNING";
  /** While it is `PAUSED`. */
  pause: EventData["RUN_WAITING"]["pause"];
  position = 0;
  updatedAt: number;
  /** The time from its first event to its latest. Unlike the clock, it never goes back. */
  elapsedMs = 0;
  /** Counts resumptions. */
  session = 0;
  deadlineAt: number | undefined;
  /** Fixed when it starts, so that a replan never moves it to the other arm of a trial. */
  released: Released | undefined;
  trials: readonly Trial[] | undefined;

  readonly landmarks: Landmark[] = [];
  /** The catalogs that it was planned under, in order. */
  readonly catalogs: DocumentRef[];
  /** No step has started since its latest signal. */
  hasFreshSignal = false;

  /** Plans by document, put here before the event that names them. */
  readonly plans: Map<string, Plan>;
  readonly root: Track;
  items: Track[] | undefined;
  /** While the parts of a long list are still coming. */
  itemsSoFar: ItemList | undefined;
  /** The `ITEMS_STOPPING`s that have not been carried out to the end. */
  stopping: readonly EventData["ITEMS_STOPPING"][] = [];
  /** The facts from which the items were made, and when. */
  itemsFrom: { facts: FactRefs; at: number } | undefined;
  duplicates = 0;
  /** Which of the list and the items' inputs are not to be shown. */
  sensitive: readonly string[] = [];
  readonly openItems = new Set<Track>();
  readonly steps = new StepIndex();

  /** Tracks that have changed since the machine last looked at them. */
  readonly dirty = new Set<Track>();
  readonly sleeping = new Set<Step>();
  /** No sleeper is due before this. */
  earliestWake = Number.POSITIVE_INFINITY;

  /** The latest confirmation. */
  latestConfirmation: ConfirmationState | undefined;
  /** One whose parts are still coming. Nobody is asked yet. */
  listing: ConfirmationState | undefined;
  /** The number of the latest confirmation that was begun. */
  lastGate = 0;
  /** The confirmations whose approvals still stand. */
  approvedConfirmations: ConfirmationState[] = [];
  /** By id: the grants that its approvals made, or that answered its confirmations. */
  readonly grants = new Map<string, { terms: GrantTerms; by: Principal }>();
  readonly amendments: RunEvent<"INPUT_AMENDED">[] = [];
  amending: Amending | undefined;
  /** Counts voided approvals and changes of authority. */
  revocations = 0;
  replans = 0;
  degraded = false;
  cancelled = false;
  usage: Usage | undefined;
  /** The part of its model calls that chose the goal or a plan. */
  planningModelCalls = 0;
  error: RecordedError | undefined;
  outputs: FactRefs = [];

  constructor(runId: string, created: RunEvent<"RUN_CREATED">, plans: Map<string, Plan>) {
    this.runId = runId;
    this.created = created;
    this.principal = created.principal;
    this.updatedAt = created.at;
    this.plans = plans;
    this.catalogs = [created.catalog];
    this.root = new Track(undefined, created.goalId, created.onFailure);
  }

  /** A state of this run with no event applied. */
  blank(): RunState {
    return new RunState(this.runId, this.created, this.plans);
  }

  get openConfirmation(): ConfirmationState | undefined {
    return this.latestConfirmation?.status === "open" ? this.latestConfirmation : undefined;
  }

  /** A person asked for this replan, so it is no failure and counts against no limit. */
  get isPlanningAmendment(): boolean {
    return this.amending !== undefined && this.root.invalid?.reason === "USER_CORRECTION";
  }

  get health(): Health {
    if (this.status === "REQUIRES_REVIEW" || this.status === "PAUSED" || this.root.doubts.size > 0) return "BLOCKED";
    const lacksPlan = this.status === "RUNNING" && this.root.invalid !== undefined && !this.isPlanningAmendment;
    if (this.status === "FAILED" || lacksPlan) return "INVALID";
    return this.degraded ? "DEGRADED" : "ON_TRACK";
  }

  /** A value that was read at a lower count has sat through a wait. */
  waitsOf(track: Track): number {
    return this.session + track.polls + Math.floor(track.pausedMs / 1000);
  }

  /** The tracks that have not ended, the run's own first. */
  openTracks(): Track[] {
    return [this.root, ...this.openItems];
  }

  track(item: number | undefined): Track {
    const track = item === undefined ? this.root : this.items?.[item];
    if (track === undefined) throw new Error(`Run ${this.runId} has no item ${item}.`);
    return track;
  }

  step(id: string): Step {
    const step = this.steps.get(id);
    if (step === undefined) throw new Error(`Run ${this.runId} has no step ${id}.`);
    return step;
  }

  plan(ref: string): Plan {
    const plan = this.plans.get(ref);
    if (plan === undefined) throw new Error(`The plan ${ref} of run ${this.runId} is missing.`);
    return plan;
  }
}

export function isToolCall(state: RunState): boolean {
  return state.root.inputs.has(TOOL_MARK);
}

/** The name of a call's tool. A call that an earlier release stored has no goal, and its tool is its one step. */
export function toolOf({ created: { goalId }, root }: RunState): string {
  return goalId === undefined ? (root.steps[0]?.capabilityId ?? "") : toolOfGoalId(goalId);
}
