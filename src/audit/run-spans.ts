import type { Attributes, Context, Span, Tracer } from "@opentelemetry/api";
import type { RunEvent } from "../model/events.js";
import { openTelemetry } from "./open-telemetry.js";

/** A step's id is never empty. */
const CONFIRMATION = "";

/** The spans of one turn at a run: from its start or resumption until it ends or waits. They hold names and codes, never values. */
export class RunSpans {
  lastAt = 0;
  private readonly parent: Context;
  private readonly open = new Map<string, Span>();

  constructor(
    private readonly tracer: Tracer,
    private readonly root: Span,
  ) {
    const { trace, context } = openTelemetry();
    this.parent = trace.setSpan(context.active(), root);
  }

  /** Returns whether the turn is over. */
  follow(event: RunEvent): boolean {
    this.lastAt = event.at;
    switch (event.type) {
      case "RUN_WAITING":
        return this.end(event.status);
      case "PLAN_COMPLETED":
        return this.end("COMPLETED");
      case "RUN_CANCELLED":
        return this.end("CANCELLED");
      case "RUN_FAILED":
        fail(this.root, event.error.code);
        return this.end("FAILED");
      default:
        if (!this.followPlan(event) && !this.followStep(event)) this.followConfirmation(event);
        return false;
    }
  }

  end(status: string): true {
    for (const key of this.open.keys()) this.close(key, "unfinished");
    this.root.setAttribute("rumo.status", status).end(this.lastAt);
    return true;
  }

  private followPlan(event: RunEvent): boolean {
    if (event.type === "RUN_CREATED") {
      this.root.setAttributes({ "rumo.goal.id": event.goalId });
      this.past("rumo.intent", 0, { "rumo.goal.id": event.goalId, "rumo.model_calls": event.usage?.modelCalls ?? 0 });
    } else if (event.type === "PLAN_STARTED") {
      this.past("rumo.planning", event.planningMs, { "rumo.plan.id": event.planId });
    } else if (event.type === "PLAN_REPLANNED" || event.type === "BRANCH_TAKEN") {
      const attributes = { "rumo.plan.id": event.newPlanId, "rumo.reason": event.reason, "rumo.item": event.item };
      this.past(event.type === "BRANCH_TAKEN" ? "rumo.branch" : "rumo.replan", event.planningMs, attributes);
    } else {
      return false;
    }
    return true;
  }

  private followStep(event: RunEvent): boolean {
    if (event.type === "PLAN_STEP_STARTED") {
      this.start(event.stepId, `rumo.step ${event.capabilityId}`, {
        "rumo.step.id": event.stepId,
        "rumo.capability.id": event.capabilityId,
        "rumo.attempt": event.attempt,
        "rumo.effect": event.write?.effect ?? "read",
        "rumo.policies": [...event.policies],
        "rumo.agent.id": event.agentId,
      });
    } else if (event.type === "PLAN_STEP_COMPLETED") {
      this.close(event.stepId, "completed");
    } else if (event.type === "PLAN_STEP_FAILED") {
      fail(this.open.get(event.stepId), event.class);
      this.close(event.stepId, event.inDoubt ? "inDoubt" : "failed");
    } else if (event.type === "PLAN_STEP_DEFERRED" || event.type === "PLAN_STEP_INTERRUPTED") {
      this.close(event.stepId, event.type === "PLAN_STEP_DEFERRED" ? "deferred" : "interrupted");
    } else {
      return false;
    }
    return true;
  }

  private followConfirmation(event: RunEvent): void {
    if (event.type === "CONFIRMATION_REQUESTED") {
      const writes = (event.from ?? 0) + event.writes.length;
      const attributes = { "rumo.gate": event.gate, "rumo.risk": event.risk, "rumo.writes": writes };
      if (!event.more) this.start(CONFIRMATION, "rumo.confirmation", attributes);
    } else if (event.type === "CONFIRMATION_APPROVED" || event.type === "CONFIRMATION_REJECTED") {
      // It was usually asked for in an earlier turn, whose spans have ended.
      if (!this.open.has(CONFIRMATION)) this.start(CONFIRMATION, "rumo.confirmation", { "rumo.gate": event.gate });
      this.close(CONFIRMATION, event.type === "CONFIRMATION_APPROVED" ? "approved" : "rejected");
    } else if (event.type === "CONFIRMATION_VOIDED") {
      this.close(CONFIRMATION, "voided");
    } else {
      this.root.addEvent(event.type, event.at);
    }
  }

  private start(key: string, name: string, attributes: Attributes): void {
    this.close(key, "unfinished");
    this.open.set(key, this.tracer.startSpan(name, { startTime: this.lastAt, attributes }, this.parent));
  }

  private close(key: string, outcome: string): void {
    this.open.get(key)?.setAttribute("rumo.outcome", outcome).end(this.lastAt);
    this.open.delete(key);
  }

  /** For work that its event reports once it is over. */
  private past(name: string, durationMs: number, attributes: Attributes): void {
    this.tracer.startSpan(name, { startTime: this.lastAt - durationMs, attributes }, this.parent).end(this.lastAt);
  }
}

function fail(span: Span | undefined, code: string): void {
  span?.setAttribute("error.type", code).setStatus({ code: openTelemetry().SpanStatusCode.ERROR });
}
