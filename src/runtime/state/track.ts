import type { RecordedError } from "../../model/events.js";
import type { FailureRule } from "../../model/goal.js";
import type { Plan } from "../../model/plan.js";
import type { Exclusion } from "../../model/planning.js";
import type { Trigger } from "../../model/run.js";
import type { Archive } from "./recorded.js";
import type { OpenReview } from "./review.js";
import type { FactInstance, Source, Step } from "./step.js";
import { NONE } from "./step-record.js";

/** A `when` that the plan assumed to be true. */
export interface OpenBranch {
  expression: string;
  step: Step | undefined;
  fact: string | undefined;
  sources: readonly Source[];
}

export type TrackOutcome = "completed" | "refused" | "failed" | "cancelled";

/** Stands for every empty set of an item. Most of a long list's are empty at any time. */
export const NO_MEMBERS: ReadonlySet<never> = new Set();
const NO_ENDS = { outputs: NONE, branches: NONE };
const NO_PROVIDERS: ReadonlyMap<string, Step> = new Map();
const NO_COUNTS: ReadonlyMap<string, number> = new Map();

/**
 * One goal being pursued: the run's own, or that of one item of `each`. A track has its own plan,
 * replans, doubts and compensation, so that one item's trouble never touches another.
 */
export class Track {
  readonly item: number | undefined;
  readonly onFailure: FailureRule;
  goalId: string | undefined;
  /** Of an item: where its steps' records are kept. */
  archive: Archive | undefined;
  /** Of an item: its own steps for those of the pattern that all items start from, in the same order. */
  firstSteps: readonly Step[] = NONE;

  plan: Plan | undefined;
  /** How many plans it has had. */
  generation = 0;
  steps: readonly Step[] = NONE;
  /** As its plan gave them, or the pattern's. */
  private ends: { outputs: readonly Source[]; branches: readonly OpenBranch[] } = NO_ENDS;

  readonly inputs = new Map<string, FactInstance>();
  /** The step that last provided each fact. */
  providers = NO_PROVIDERS;
  removed: ReadonlySet<string> = NO_MEMBERS;

  /** Steps whose dependencies are met, or whose sleep is over. */
  ready: ReadonlySet<Step> = NO_MEMBERS;
  /** Steps that are running or waiting. */
  active: ReadonlySet<Step> = NO_MEMBERS;
  doubts: ReadonlySet<Step> = NO_MEMBERS;
  unfinished = 0;
  /** How many of its steps have had to poll. Each was a wait, even where the run kept its owner. */
  polls = 0;
  /** The time from each failed attempt at a write to the next. Each second of them is a wait too. */
  pausedMs = 0;
  /** Completed writes, oldest first. Compensations are not among them. */
  applied: readonly Step[] = NONE;

  /** Why the rest of the plan no longer stands. */
  invalid: { reason: Trigger | "BRANCH"; cause: Step | undefined; slot: string | undefined } | undefined;
  /** Counts invalidations, so that a replan which one of them overtook is thrown away. */
  invalidations = 0;
  excluded: readonly Exclusion[] = NONE;
  replans = 0;
  replansBySlot = NO_COUNTS;

  reviews: readonly OpenReview[] = NONE;
  /** On the root of a run from a backup. Until it is settled nothing of the run starts, and other reviews wait. */
  restored: OpenReview | undefined;
  /** Likewise, on the root of a run that is taken to kill its process. A cancel ends it too. */
  halted: OpenReview | undefined;
  refusal: RecordedError | undefined;
  abandoned: { error: RecordedError; next: "compensate" | "continue" | "stop" } | undefined;
  outcome: TrackOutcome | undefined;

  constructor(item: number | undefined, goalId: string | undefined, onFailure: FailureRule) {
    this.item = item;
    this.goalId = goalId;
    this.onFailure = onFailure;
  }

  /** The review that holds the whole run. */
  get hold(): OpenReview | undefined {
    return this.restored ?? this.halted;
  }

  get outputs(): readonly Source[] {
    return this.sharesEnds ? this.ownSources(this.ends.outputs) : this.ends.outputs;
  }

  get branches(): readonly OpenBranch[] {
    const { branches } = this.ends;
    if (!this.sharesEnds || branches.length === 0) return branches;
    return branches.map((each) => ({ ...each, step: this.ownStep(each.step), sources: this.ownSources(each.sources) }));
  }

  private get sharesEnds(): boolean {
    return this.item !== undefined && this.generation === 1;
  }

  setEnds(outputs: readonly Source[], branches: readonly OpenBranch[]): void {
    this.ends = { outputs, branches };
  }

  /** Starts an item from the pattern, with these steps for the pattern's. */
  follow(pattern: Track, steps: readonly Step[]): void {
    this.plan = pattern.plan;
    this.generation = pattern.generation;
    this.ends = pattern.ends;
    this.unfinished = pattern.unfinished;
    this.steps = steps;
    this.firstSteps = steps;
  }

  /** This item's step for one of the pattern's. */
  ownStep(shared: Step | undefined): Step | undefined {
    return shared && this.firstSteps[shared.track.steps.indexOf(shared)];
  }

  ownSources(shared: readonly Source[]): readonly Source[] {
    return shared.map((source) => (source.step ? { ...source, step: this.ownStep(source.step) } : source));
  }

  /** With no step, nothing provides the fact. */
  setProvider(fact: string, step: Step | undefined): void {
    const providers = this.providers === NO_PROVIDERS ? new Map() : (this.providers as Map<string, Step>);
    if (step === undefined) providers.delete(fact);
    else providers.set(fact, step);
    this.providers = providers;
  }

  /** It has a write that only the checkpoint stands before. */
  get isAtCheckpoint(): boolean {
    if (this.invalid !== undefined || this.reviews.length > 0 || this.doubts.size > 0) return false;
    // A question that no write precedes is a read like any other, and comes first.
    for (const step of this.active) if (step.question !== undefined && !step.afterWrite) return false;
    for (const step of this.ready) if (step.isWrite) return true;
    return false;
  }

  /** It does no more work toward its goal. */
  get isStopping(): boolean {
    return this.abandoned !== undefined && this.abandoned.next !== "continue";
  }
}
