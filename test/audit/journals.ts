import { keyedDigest, sha256 } from "../../src/model/digest.js";
import type { EventData, EventType, ListedWrite, RunEvent } from "../../src/model/events.js";
import type { Plan, PlanStep } from "../../src/model/plan.js";
import type { Principal } from "../../src/model/principal.js";
import type { RunStatus } from "../../src/model/run.js";
import type { Store } from "../../src/store/store.js";
import { SECRET, Writer } from "../store/writer.js";

// Journals built by hand, so that they can hold what the runtime never writes.

export const T0 = 1_800_000_000_000;
const values = new Map<string, string>();
const documents = new Map<string, string>();

export function value(text: string): string {
  values.set(keyedDigest(SECRET, text), text);
  return keyedDigest(SECRET, text);
}

export function document(data: unknown): string {
  const text = typeof data === "string" ? data : JSON.stringify(data);
  documents.set(sha256(text), text);
  return sha256(text);
}

export function event<Type extends EventType>(type: Type, data: EventData[Type], ms = 0): RunEvent {
  return { type, at: T0 + ms, ...data } as RunEvent;
}

export function person(user: string, ...roles: string[]): Principal {
  return { tenant: "acme", user, roles };
}

export function planOf(write: Partial<PlanStep> = {}, estimate = { latencyMs: 800, workMs: 1400, cost: 6 }): Plan {
  const steps = [
    { id: "s1", capabilityId: "get", effect: "read", risk: "LOW", cost: 1 },
    { id: "s2", capabilityId: "release", effect: "irreversible", risk: "HIGH", cost: 4, ...write },
    { id: "s3", capabilityId: "check", effect: "read", risk: "LOW", cost: 1, verifies: "s2" },
  ];
  return { planId: "p1", steps, estimate } as unknown as Plan;
}

export function created(change: Partial<EventData["RUN_CREATED"]> = {}): RunEvent {
  const basics = { preferences: {}, onFailure: "compensate", catalog: document("catalog"), versions: {} } as const;
  const inputs = [["id", value("WP-1")]] as const;
  return event("RUN_CREATED", {
    goalId: "release",
    principal: person("ana", "supervisor"),
    inputs,
    ...basics,
    ...change,
  });
}

export function planStarted(plan = planOf(), alternatives: Plan[] = []): RunEvent {
  return event("PLAN_STARTED", {
    planId: "p1",
    plan: document(plan),
    planning: document({ alternatives }),
    planningMs: 2,
  });
}

export function read(stepId: string, capabilityId: string, policies = ["reads"]): RunEvent[] {
  return [
    event("PLAN_STEP_STARTED", { stepId, capabilityId, attempt: 1, policies, facts: [] }),
    completed(stepId, capabilityId),
  ];
}

export function completed(
  stepId = "s2",
  capabilityId = "release",
  more: Partial<EventData["PLAN_STEP_COMPLETED"]> = {},
): RunEvent {
  return event("PLAN_STEP_COMPLETED", { stepId, capabilityId, outputs: [], ...more });
}

export function requested(confirmations = ["supervisor"]): RunEvent {
  const write: ListedWrite = {
    stepId: "s2",
    capabilityId: "release",
    effect: "irreversible",
    risk: "HIGH",
    compensation: "undo",
    key: "k1",
    facts: [["id", value("WP-1")]],
    byReference: [],
    shown: value("shown"),
    confirmations,
  };
  const blastRadius = { entities: 1, records: 1, tenants: 1, systems: 1 };
  const gate = { gate: 1, fingerprint: "f", content: "c", expiresAt: T0 + 1000 };
  return event("CONFIRMATION_REQUESTED", {
    ...gate,
    writes: [write],
    later: [],
    confirmations,
    risk: "HIGH",
    blastRadius,
  });
}

export function approved(by = person("bo", "supervisor"), ms = 0): RunEvent {
  return event("CONFIRMATION_APPROVED", { gate: 1, by, complete: true }, ms);
}

type Start = EventData["PLAN_STEP_STARTED"];

export function sent(intent: Partial<Start["write"]> = {}, start: Partial<Start> = {}, ms = 0): RunEvent {
  const basics = { effect: "irreversible", idempotencyKey: "i1", idempotent: false, records: 1 } as const;
  const write = { ...basics, confirmations: ["supervisor"], gate: 1, key: "k1", ...intent };
  const facts = [["id", value("WP-1")]] as const;
  return event(
    "PLAN_STEP_STARTED",
    { stepId: "s2", capabilityId: "release", attempt: 1, policies: ["writes"], facts, write, ...start },
    ms,
  );
}

export function failed(delivery: EventData["PLAN_STEP_FAILED"]["delivery"]): RunEvent {
  return event("PLAN_STEP_FAILED", {
    stepId: "s2",
    capabilityId: "release",
    class: "NETWORK",
    message: value("down"),
    delivery,
  });
}

export function replanned(): RunEvent {
  const ids = { oldPlanId: "p1", newPlanId: "p2", plan: document(planOf()), catalog: document("catalog") };
  const changes = { kept: [], promised: [], changedSteps: { removed: [], added: [] } };
  return event("PLAN_REPLANNED", { ...ids, ...changes, reason: "TIMEOUT", policyVersion: "1", planningMs: 4 });
}

export const DONE = event("PLAN_COMPLETED", { outputs: [] });

export function soundRun(): RunEvent[] {
  return [
    created(),
    planStarted(),
    ...read("s1", "get"),
    requested(),
    approved(),
    sent(),
    completed(),
    ...read("s3", "check"),
    DONE,
  ];
}

/** Appends the events with the values and documents that they name. */
export async function record(writer: Writer, events: readonly RunEvent[], status: RunStatus): Promise<Writer> {
  const text = JSON.stringify(events);
  const replans = events.filter(({ type }) => type === "PLAN_REPLANNED").length;
  await writer.append({
    events,
    values: [...values].filter(([ref]) => text.includes(ref)),
    documents: [...documents].filter(([ref]) => text.includes(ref)),
    summary: { status, health: "ON_TRACK", replans },
  });
  return writer;
}

export function recordRun(
  store: Store,
  runId: string,
  events = soundRun(),
  status: RunStatus = "COMPLETED",
): Promise<Writer> {
  return record(new Writer(store, runId), events, status);
}
