import { sensitivityOf } from "../../catalog/sensitivity.js";
import type { Catalog } from "../../model/catalog.js";
import type { JournalEvent, RunEvent, ValueRef } from "../../model/events.js";
import { isRecord } from "../../model/facts.js";
import type { Usage } from "../../model/failure.js";
import { withWholeConfirmations } from "../../model/parts.js";
import { declaredGoalOf } from "../../model/tool-call.js";
import { factBehind } from "../../planner/validate/literals.js";
import { domainOf } from "../tasks/operations.js";
import type { AgentOperationalEvent, EventPayload, OperationalEventType, TaskOutcome } from "./event.js";

export interface RecordedRun {
  runId: string;
  events: readonly JournalEvent[];
  catalog: Catalog | undefined;
  /** Needed only to name a step that was denied before it started. */
  steps?: { get(stepId: string): { capabilityId: string } | undefined };
  /** Nothing, once the run's values are erased. */
  value(ref: ValueRef): unknown;
}

type Draft = Partial<AgentOperationalEvent> & { eventType: OperationalEventType; payload?: EventPayload };

const LONGEST_ID = 512;

function textIn(record: unknown, ...names: string[]): string | undefined {
  if (!isRecord(record)) return undefined;
  const found = names.map((name) => record[name]).find((value) => typeof value === "string" || Number.isInteger(value));
  return found === undefined || found === "" ? undefined : String(found);
}

function idIn(record: unknown, ...names: string[]): string | undefined {
  return textIn(record, ...names)
    ?.slice(0, LONGEST_ID)
    .replace(/[\0\p{Surrogate}]/gu, "\uFFFD");
}

export function isDenial(event: JournalEvent): boolean {
  return "error" in event && event.error.code === "POLICY_DENIED";
}

/** Each id follows from the run and a position in its journal, so deriving a run again adds only what is new. */
export function eventsOfRun(run: RecordedRun): AgentOperationalEvent[] {
  const [created] = run.events;
  if (created?.type !== "RUN_CREATED") return [];
  const context = created.context === undefined ? undefined : run.value(created.context);
  const conversationId = idIn(context, "conversationId", "conversation");
  const common = {
    userId: created.principal.user,
    conversationId,
    correlationId: idIn(context, "correlationId", "correlation") ?? conversationId ?? run.runId,
  };
  const translator = new Translator(run, context);
  return withWholeConfirmations(run.events).flatMap((event) =>
    translator.draftsOf(event).map((draft) => ({
      ...common,
      eventId: `${run.runId}:${event.position}:${draft.eventType}`,
      timestamp: new Date(event.at).toISOString(),
      ...draft,
    })),
  );
}

/** It copies no value of the run's but the request's message: errors keep their class and lose their text. */
class Translator {
  private readonly calls = new Map<string, RunEvent<"PLAN_STEP_STARTED">>();
  /** The capability that each compensating step undoes. */
  private readonly undoing = new Map<string, string | undefined>();
  private readonly ended = new Set<RunEvent>();
  private readonly failing = new Set<string>();
  private readonly checks = new Set<string>();
  private readonly items = { completed: 0, other: 0 };
  private wasDenied = false;

  constructor(
    private readonly run: RecordedRun,
    private readonly context: unknown,
  ) {}

  draftsOf(event: JournalEvent): Draft[] {
    switch (event.type) {
      case "RUN_CREATED":
        return this.request(event);
      case "PLAN_STARTED":
        return [{ eventType: "PLAN_CREATED", durationMs: event.planningMs, payload: { planId: event.planId } }];
      case "PLAN_REPLANNED":
      case "BRANCH_TAKEN": {
        const payload = { planId: event.newPlanId, reason: event.reason, ...spent(event.usage) };
        return [{ eventType: "PLAN_CREATED", durationMs: event.planningMs, payload }];
      }
      case "PLAN_STEP_STARTED":
        return this.start(event);
      case "PLAN_STEP_COMPLETED":
      case "PLAN_STEP_FAILED":
      case "PLAN_STEP_DEFERRED":
        return this.end(event);
      case "COMPENSATION_PLANNED":
        this.undoing.set(event.stepId, this.calls.get(event.compensates)?.capabilityId);
        return [{ eventType: "UNDO_REQUESTED", ...this.undone(event.stepId) }];
      case "ITEM_ENDED":
        this.items[event.outcome === "completed" ? "completed" : "other"] += 1;
        return [];
      case "STEP_DENIED":
        // With a step, what follows from the denial tells of it.
        return event.stepId === undefined && event.code === "POLICY_DENIED" ? this.denial(event) : [];
      case "ITEM_REFUSED":
      case "PLAN_ABANDONED":
        return isDenial(event) && !this.wasDenied ? this.denial(this.run.steps?.get(event.error.stepId ?? "")) : [];
      case "PLAN_COMPLETED":
        return [{ eventType: "RESPONSE_GENERATED", outcome: this.outcome(this.items.other === 0) }];
      case "RUN_FAILED": {
        const payload = { code: event.error.code, constraintId: event.error.constraintId };
        return [{ eventType: "RESPONSE_GENERATED", outcome: this.outcome(false), payload }];
      }
      case "RUN_CANCELLED":
        return [{ eventType: "RESPONSE_GENERATED", outcome: "CANCELLED" }];
      default:
        return this.conversation(event);
    }
  }

  private conversation(event: JournalEvent): Draft[] {
    const by = "by" in event && typeof event.by === "object" ? { userId: event.by.user } : {};
    switch (event.type) {
      case "CONFIRMATION_REQUESTED": {
        const capabilityIds = [...new Set(event.writes.map((write) => this.origin(write.capabilityId)))];
        return [{ eventType: "CONFIRMATION_REQUESTED", payload: { capabilityIds, expiresAt: event.expiresAt } }];
      }
      case "CONFIRMATION_APPROVED":
        return event.complete ? [{ eventType: "CONFIRMATION_ACCEPTED", ...by }] : [];
      case "CONFIRMATION_REJECTED":
        return [{ eventType: "CONFIRMATION_REJECTED", ...by }];
      case "QUESTION_ASKED": {
        const expiresAt = event.at + (this.run.catalog?.limits.confirmationTtlMs ?? 0);
        return [{ eventType: "CLARIFICATION_REQUESTED", payload: { expiresAt } }];
      }
      case "QUESTION_ANSWERED":
        return [{ eventType: "CLARIFICATION_RESOLVED", ...by }];
      case "SIGNAL_RECEIVED":
        return event.trigger === "USER_CORRECTION" ? [{ eventType: "USER_CORRECTION", ...by }] : [];
      case "REVIEW_SETTLED":
        return event.decision === "retry" ? [{ eventType: "USER_RETRY", ...by }] : [];
      case "CANCEL_REQUESTED":
        return [{ eventType: "USER_CANCELLATION", ...by }];
      default:
        return [];
    }
  }

  private request(event: RunEvent<"RUN_CREATED">): Draft[] {
    const { context } = this;
    const ui = isRecord(context) ? (context.ui ?? context.uiContext) : undefined;
    const place = {
      interface: textIn(ui, "page", "interface", "screen") ?? textIn(context, "page", "interface", "ui"),
      semanticId: textIn(ui, "semanticId", "focus"),
    };
    const intent: Draft = {
      eventType: "INTENT_RESOLVED",
      intentId: declaredGoalOf(event) ?? idIn(context, "intentId", "intent"),
      payload: { ...place, resolution: event.usage?.modelCalls ? "llm" : "deterministic", ...spent(event.usage) },
    };
    const message = textIn(context, "message", "text", "ask");
    if (message === undefined) return [intent];
    const text = this.sensitiveInputs(event).reduce((rest, value) => rest.replaceAll(value, "[sensitive]"), message);
    return [{ eventType: "MESSAGE_RECEIVED", payload: { text, ...place } }, intent];
  }

  private sensitiveInputs({ inputs }: RunEvent<"RUN_CREATED">): string[] {
    const leaves = (value: unknown): string[] => {
      if (typeof value === "object" && value !== null) return Object.values(value).flatMap(leaves);
      return value === "" || value === undefined || value === null ? [] : [String(value)];
    };
    const sensitive = this.run.catalog && sensitivityOf(this.run.catalog).facts;
    return inputs
      .filter(([name]) => sensitive?.has(factBehind(name) ?? name))
      .flatMap(([, ref]) => (ref === undefined ? [] : leaves(this.run.value(ref))))
      .sort((a, b) => b.length - a.length);
  }

  private start(event: RunEvent<"PLAN_STEP_STARTED">): Draft[] {
    if (event.capabilityId.startsWith("reuse:")) return [];
    this.calls.set(event.stepId, event);
    this.wasDenied = false;
    const verify = this.run.catalog?.capabilities.get(event.capabilityId)?.verify;
    if (verify) this.checks.add(verify);
    return [
      { eventType: "POLICY_ALLOWED", ...this.call(event, { policies: event.policies }) },
      { eventType: "EXECUTION_STARTED", ...this.call(event, { attempt: this.attemptOf(event) }) },
    ];
  }

  /** A poll, or a read made again after a wait, is a further attempt and no retry. */
  private attemptOf({ stepId, attempt }: RunEvent<"PLAN_STEP_STARTED">): number {
    return this.failing.has(stepId) ? Math.max(attempt, 2) : 1;
  }

  private end(event: RunEvent<"PLAN_STEP_COMPLETED" | "PLAN_STEP_FAILED" | "PLAN_STEP_DEFERRED">): Draft[] {
    const { stepId } = event;
    const start = this.calls.get(stepId);
    const failed = event.type === "PLAN_STEP_FAILED";
    if (start === undefined || this.ended.has(start)) {
      if (!failed || event.class !== "AUTHORIZATION_ERROR") return [];
      this.wasDenied = true;
      return this.denial(event);
    }
    this.ended.add(start);
    if (failed) this.failing.add(stepId);
    else this.failing.delete(stepId);

    const failure = failed ? { errorClass: event.class, status: event.status, delivery: event.delivery } : {};
    const usage = spent("usage" in event ? event.usage : undefined);
    const ending: Draft = {
      eventType: failed ? "EXECUTION_FAILED" : "EXECUTION_SUCCEEDED",
      durationMs: Math.max(0, event.at - start.at),
      ...this.call(start, { ...failure, ...usage }),
    };
    // Nobody saw how a call ended if Rumo crashed during it, so it keeps only its start.
    const drafts = failed && event.crashed ? [] : [ending];
    if (this.undoing.has(stepId) && !(failed && event.retryAt !== undefined)) {
      drafts.push({ eventType: failed ? "UNDO_FAILED" : "UNDO_SUCCEEDED", ...this.undone(stepId, failure) });
    }
    return drafts;
  }

  private denial(step: { capabilityId: string } | undefined): Draft[] {
    if (step === undefined) return [{ eventType: "POLICY_DENIED" }];
    const domain = this.run.catalog?.capabilities.get(step.capabilityId)?.domain;
    return [{ eventType: "POLICY_DENIED", capabilityId: this.origin(step.capabilityId), payload: { domain } }];
  }

  private call(start: RunEvent<"PLAN_STEP_STARTED">, payload: EventPayload): Omit<Draft, "eventType"> {
    const capabilityId = this.origin(start.capabilityId);
    const domain = this.run.catalog?.capabilities.get(start.capabilityId)?.domain ?? domainOf(capabilityId);
    const verification = this.checks.has(start.capabilityId) || undefined;
    return {
      capabilityId,
      operationId: `${this.run.runId.slice(0, 8)}/${start.stepId}`.slice(0, LONGEST_ID),
      payload: { ...payload, domain, agentId: start.agentId, verification },
    };
  }

  private undone(stepId: string, payload: EventPayload = {}): Omit<Draft, "eventType"> {
    const id = this.undoing.get(stepId);
    return { capabilityId: id && this.origin(id), payload: { ...payload, automatic: true } };
  }

  private origin(capabilityId: string): string {
    return this.run.catalog?.capabilities.get(capabilityId)?.origin ?? capabilityId;
  }

  private outcome(succeeded: boolean): TaskOutcome {
    if (succeeded) return "SUCCESS";
    return this.items.completed > 0 ? "PARTIAL_SUCCESS" : "FAILED";
  }
}

function spent(usage: Usage | undefined): EventPayload {
  return { cost: usage?.cost, modelCalls: usage?.modelCalls };
}
