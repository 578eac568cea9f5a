import type { Effect } from "./capability.js";
import type { Versions } from "./catalog.js";
import type { Delivery, ErrorClass, Usage } from "./failure.js";
import type { FailureRule } from "./goal.js";
import type { GrantTerms } from "./grant.js";
import type { BlastRadius } from "./plan.js";
import type { Conditions, Exclusion, PlanningPreferences } from "./planning.js";
import type { Principal } from "./principal.js";
import type { Finding } from "./receipt.js";
import type { Trial } from "./released.js";
import type { RiskLevel } from "./risk.js";
import type { ReviewDecision, Trigger, WaitingStatus } from "./run.js";

/** The keyed digest of a value that is stored apart from the events, and can be erased. */
export type ValueRef = string;
/** The SHA-256 of a document: a plan, a planning result or a catalog snapshot. Documents hold no values. */
export type DocumentRef = string;
/** Pairs, not an object: any text is a fact's name. A fact that simply holds has no value. */
export type FactRefs = readonly (readonly [name: string, value?: ValueRef])[];

/** An input of the run, and the keys of a field in it. */
export type AmendableField = readonly [fact: string, ...keys: string[]];

export interface RecordedError {
  code: string;
  message: ValueRef;
  constraintId?: string;
  stepId?: string;
}

/** One write as an approver is shown it. */
export interface ListedWrite {
  stepId: string;
  capabilityId: string;
  effect: Effect;
  risk: RiskLevel;
  compensation?: string;
  /** Identifies exactly this write: its item, capability, pins, resources, inputs and what it adds to totals. */
  key: string;
  /** A digest of the rules that it was shown under: its capability, its compensation, the policies and the versions. */
  pins?: string;
  /** The facts that shape the call, where they are known. */
  facts: FactRefs;
  /** The others: each will come from an earlier write of the same list. */
  byReference: readonly (readonly [name: string, stepId: string])[];
  /** A value: the resolved resources, the summary and the handler's input. */
  shown: ValueRef;
  confirmations: readonly string[];
  untrusted?: boolean;
  /** The policies that let it be asked for. */
  policies?: readonly string[];
  /** The permits that ask for a person, as `PolicyDecision.asking` names them. */
  asking?: readonly string[];
  /** The facts that only its rules read. */
  ruleFacts?: FactRefs;
  /** A value: its `TotalUse`s, which reckon with the writes that are listed before it. */
  totals?: ValueRef;
  /** A value: the rules that ask for it, its guards and its untrusted sources. It is no part of `key`. */
  grounds?: ValueRef;
}

/** What would be too long for one event comes in several of its type, each with the next of its entries. */
export interface Part {
  /** How many entries the earlier parts hold. Absent in the first. */
  from?: number;
  /** It is not the last. Until that one is stored, the parts count for nothing. */
  more?: true;
}

/** What each type of event holds. `item` numbers an item of `each`; a step's id is unique in its run. */
export interface EventData {
  RUN_CREATED: {
    goalId?: string;
    principal: Principal;
    inputs: FactRefs;
    /** Inputs that came from a model or another untrusted source. */
    untrusted?: readonly string[];
    preferences: PlanningPreferences;
    onFailure: FailureRule;
    context?: ValueRef;
    /** What an agent asked for. */
    request?: ValueRef;
    /** The `Correction`s that its confirmations show. */
    corrects?: ValueRef;
    /** The untrusted tools whose results its agent had been given when it asked. */
    afterUntrusted?: readonly string[];
    /** The `Pause`s that were in force when its agent asked. */
    pauses?: ValueRef;
    /** A digest of its requester, scope and tool. Runs with the same one share their grants. */
    grantee?: string;
    /** A person has rejected or cancelled an identical call, and none has been carried out since. */
    wasStopped?: true;
    priority?: number;
    catalog: DocumentRef;
    versions: Versions;
    /** Capabilities that the requester ruled out. */
    down?: readonly string[];
    /** What a model used up to choose the goal or the plan. */
    usage?: Usage;
  };
  PLAN_STARTED: {
    planId: string;
    plan: DocumentRef;
    /** The planning result, with the alternatives and what was rejected. */
    planning?: DocumentRef;
    conditions?: Conditions;
    /** The observed estimates among the conditions. Many runs share them, so they are stored apart. */
    estimates?: DocumentRef;
    /** The trials of releases in which the run takes part. */
    trials?: readonly Trial[];
    /** The planner's `now`. */
    plannedAt?: number;
    planningMs: number;
    effort?: number;
  };
  ITEMS_FOUND: Part & {
    goalId: string;
    onFailure: FailureRule;
    items: readonly FactRefs[];
    duplicates: number;
    /** Which of the list and the items' inputs are not to be shown. */
    sensitive?: readonly string[];
    untrusted?: boolean;
  };
  /** The list was read again after a wait, and gives these inputs of an item other values. */
  ITEM_CHANGED: { item: number; inputs: FactRefs };
  /** Guards or policy refused an item, which takes the `else` goal if there is one. */
  ITEM_REFUSED: { item: number; error: RecordedError; otherwise?: string };
  ITEM_ENDED: { item: number; outcome: "completed" | "refused" | "failed" | "cancelled" };
  /**
   * The items of a long list are being stopped, each with events of its own, until the next `ITEMS_STOPPED`. `halt` stops
   * them as they stand, and `reach` refuses those that were to write, for what their writes would reach together.
   */
  ITEMS_STOPPING: { cause: "cancel" | "rejection" | "halt" | "reach"; error: RecordedError };
  ITEMS_STOPPED: Record<never, never>;

  /** For a write this is its intent: it is on disk before the handler is called. */
  PLAN_STEP_STARTED: {
    stepId: string;
    capabilityId: string;
    attempt: number;
    /** The policies that allowed it. */
    policies: readonly string[];
    facts: FactRefs;
    resources?: readonly ValueRef[];
    agentId?: string;
    /** Of a read: the store had counted at least this many writes before it began. */
    writeMark?: number;
    write?: {
      effect: Effect;
      idempotencyKey: string;
      idempotent: boolean;
      idempotentForMs?: number;
      /** The digest of its capability, and what undoes it. The catalog may change before either is needed. */
      pin?: string;
      compensation?: string;
      /** The confirmations that policy asked for, and the number of the one that met them, with its listed write. */
      confirmations: readonly string[];
      gate?: number;
      key?: string;
      /** The id of the grant that covers it. The first such intent of a step takes one use, in the same commit. */
      grant?: string;
      /** The number of records in its call. */
      records: number;
      /** The idempotency key of the batch that carries it. */
      batch?: string;
      /** It cannot take effect before a `RECEIPT_RECORDED`. */
      needsReceipt?: boolean;
      untrusted?: boolean;
      /** A value, as in `ListedWrite`. */
      shown?: ValueRef;
      /** A value: its `TotalUse`s. What it adds to them is stored in the same commit. */
      totals?: ValueRef;
    };
  };
  /** Policy, a guard or a pause said no. What follows from that has events of its own. */
  STEP_DENIED: {
    /** Absent for a request that was denied before it had a plan. */
    stepId?: string;
    capabilityId: string;
    code: string;
    message: ValueRef;
    /** The policies or the guard that said no. */
    rules: readonly string[];
    /** The facts that it was judged on, by their outer names. */
    facts: FactRefs;
    /** A value, as in `ListedWrite`. */
    shown: ValueRef;
    untrusted?: boolean;
    /** How many of its requester's denials before it were only counted, in a flood. */
    folded?: number;
    /** A value: its `TotalUse`s. */
    totals?: ValueRef;
  };
  /** A write is ready to take effect, and is let do so once this is on disk. `outputs` hold if it does. */
  RECEIPT_RECORDED: { stepId: string; receipt: ValueRef; outputs: FactRefs; untrusted?: boolean };
  /** What the system's own record says of a write in doubt. The step's completion or failure follows. */
  RECEIPT_CHECKED: { stepId: string; finding: Finding | "unknown" };
  PLAN_STEP_COMPLETED: {
    stepId: string;
    capabilityId: string;
    outputs: FactRefs;
    removes?: readonly string[];
    /** Absent when its handler answered. */
    by?: "evidence" | "verification" | "receipt" | "review" | "answer";
    /** With `by: "evidence"`: when the value was really read. */
    observedAt?: number;
    /** On a second reading: the outputs that differ from the first only because `now` does. */
    byTimeAlone?: readonly string[];
    /** On a second reading that was about something else: the writes whose earlier values it no longer speaks for. */
    leavesUnchecked?: readonly string[];
    /** The capability, this one or one behind it, that read only part of a list. */
    firstPageOf?: string;
    untrusted?: boolean;
    usage?: Usage;
  };
  /** `skipWhen` held: nothing was sent, and its facts hold. */
  PLAN_STEP_SKIPPED: { stepId: string; capabilityId: string; outputs: FactRefs; removes?: readonly string[] };
  PLAN_STEP_FAILED: {
    stepId: string;
    capabilityId: string;
    class: ErrorClass;
    message: ValueRef;
    details?: ValueRef;
    delivery: Delivery;
    status?: number;
    inDoubt?: boolean;
    /** Rumo's own process died during the call. */
    crashed?: boolean;
    /** When it is tried again. Absent when it is not. */
    retryAt?: number;
    usage?: Usage;
  };
  /** It sleeps: between two polls, until its hours open, or before its receipt is asked about again. */
  PLAN_STEP_DEFERRED: { stepId: string; until: number; reason: "poll" | "hours" | "inquiry" };
  /**
   * A read was aborted, or a write was held back before it was sent. It may start again. `withheld`: a pause, a total
   * or the end of a grant stopped the write as its intent was being stored, so the two events share a commit.
   */
  PLAN_STEP_INTERRUPTED: { stepId: string; withheld?: boolean };
  /** These steps will never run. */
  PLAN_STEPS_DROPPED: { stepIds: readonly string[] };
  /** These completed reads run again, before a write relies on them. */
  READS_REOPENED: { stepIds: readonly string[]; force?: boolean };
  /**
   * These reads are made again for one write alone: a compensation, or one in doubt. Their answers change no fact of
   * the run. `facts` names the read behind each fact that the write rests on.
   */
  READS_COPIED: {
    stepId: string;
    readIds: readonly string[];
    facts: readonly (readonly [name: string, readId: string, fact: string, path: readonly string[]])[];
    force?: boolean;
  };
  /** What these reads provided no longer holds. */
  FACTS_WITHDRAWN: { stepIds: readonly string[]; facts: readonly string[]; reason: Trigger };
  DRY_RUN_ENDED: { stepId: string; key: string; ok: boolean; result: ValueRef };
  QUESTION_ASKED: { stepId: string; question: ValueRef; role?: string; schema?: unknown };
  QUESTION_ANSWERED: { stepId: string; by: Principal };

  CONFIRMATION_REQUESTED: Part & {
    gate: number;
    fingerprint: string;
    /** Of all that is confirmed, without its number. */
    content: string;
    writes: readonly ListedWrite[];
    /** Writes that will be confirmed later, once their inputs are known. */
    later: readonly { stepId: string; capabilityId: string }[];
    confirmations: readonly string[];
    risk: RiskLevel;
    blastRadius: BlastRadius;
    expiresAt: number;
    /** A value: how it differs from the confirmation that it replaces. */
    changes?: ValueRef;
    amendable?: readonly AmendableField[];
  };
  CONFIRMATION_APPROVED: {
    gate: number;
    by: Principal;
    complete: boolean;
    note?: ValueRef;
    /** The grant that this approval makes. */
    gives?: GrantTerms;
    /** Nobody was asked: this grant answered, and `by` is its giver. */
    grant?: GrantTerms;
  };
  CONFIRMATION_REJECTED: { gate: number; by: Principal; reason?: ValueRef };
  /**
   * Neither the open confirmation nor an earlier approval covers a write that has not been sent.
   * Compensations of applied writes stay covered, whatever their age, unless `compensations` is set.
   */
  CONFIRMATION_VOIDED: { reason: string; compensations?: boolean };

  SIGNAL_RECEIVED: { trigger: Trigger; by: Principal; capabilityId?: string; reason?: ValueRef };
  INPUT_CORRECTED: { inputs: FactRefs };
  /** An approver changed inputs, in place of approving confirmation `gate` as it was. `inputs` holds each one whole. */
  INPUT_AMENDED: {
    gate: number;
    by: Principal;
    /** The role in which they acted, if the confirmation named any. */
    role?: string;
    inputs: FactRefs;
    changes: readonly { field: AmendableField; from: ValueRef; to: ValueRef }[];
    note?: ValueRef;
  };
  /** The requester's roles as they now stand. */
  AUTHORITY_CHANGED: { roles: readonly string[]; revoked?: boolean };
  PLAN_DEGRADED: { reason: string; stepId?: string };
  /** The rest of the plan no longer stands, and a new one is needed. A branch is no failure and is not counted. */
  PLAN_INVALIDATED: {
    item?: number;
    reason: Trigger | "BRANCH";
    stepId?: string;
    /** What replans leave out from here on. */
    exclude?: Exclusion;
    /** The piece of work that failed, for the limit on replans of one step. */
    slot?: string;
  };
  /** A model was asked for a new remainder, whether or not one came of it. */
  MODEL_CONSULTED: { usage: Usage };
  PLAN_REPLANNED: PlanChange;
  BRANCH_TAKEN: PlanChange;
  /** No plan is left, or a rule stopped the work. `next` says what follows. */
  PLAN_ABANDONED: { item?: number; error: RecordedError; next: "compensate" | "continue" | "stop" };
  COMPENSATION_PLANNED: {
    stepId: string;
    capabilityId: string;
    effect: Effect;
    compensates: string;
    facts: FactRefs;
    /** The capability that checks it. Its step is `<stepId>.verify`. */
    verify?: string;
  };

  REVIEW_REQUESTED: { item?: number; error: RecordedError };
  REVIEW_SETTLED: { item?: number; stepId?: string; decision: ReviewDecision; by: Principal; reason: ValueRef };
  CANCEL_REQUESTED: { by: Principal; reason?: ValueRef };

  /** With `PAUSED`: the id of a pause that stops it, and what to tell people. */
  RUN_WAITING: { status: WaitingStatus; pause?: { id: string; message: ValueRef } };
  RUN_RESUMED: { recovered?: boolean };
  PLAN_COMPLETED: { outputs: FactRefs };
  RUN_FAILED: { error: RecordedError };
  RUN_CANCELLED: { error: RecordedError };
}

export interface PlanChange {
  item?: number;
  oldPlanId: string;
  newPlanId: string;
  plan: DocumentRef;
  planning?: DocumentRef;
  catalog: DocumentRef;
  reason: Trigger | "BRANCH";
  /** Unfinished steps that carry on, and the facts that the new plan expects of them. */
  kept: readonly string[];
  promised: readonly (readonly [name: string, stepId: string])[];
  /** Capability ids. */
  changedSteps: { removed: readonly string[]; added: readonly string[] };
  policyVersion: string;
  knowledgeVersion?: string;
  planningMs: number;
  usage?: Usage;
}

export type EventType = keyof EventData;

/** `at` is in epoch milliseconds. */
export type RunEvent<Type extends EventType = EventType> = {
  [Name in Type]: { type: Name; at: number } & EventData[Name];
}[Type];

/** An event as the journal holds it. `position` counts from 1; `epoch` is that of the owner that wrote it. */
export type JournalEvent = RunEvent & { position: number; epoch: number; hash: string };
