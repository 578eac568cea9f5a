import type { OperationalEventType, Resolution, TaskEvent, TaskOutcome } from "../events/event.js";
import { type FeedbackSignal, feedbackOf } from "./feedback.js";
import { domainOf, type OperationSnapshot, operationsOf } from "./operations.js";
import { endingOf, outcomeAt } from "./outcome.js";
import { qualityOf, type TaskQuality } from "./quality.js";
import { turnsOf } from "./turns.js";

export interface IntentSnapshot {
  intentId?: string;
  capabilityId?: string;
  target?: string;
  confidence?: number;
}

/** All that one task's events add up to. */
export interface TaskRecord {
  taskId: string;
  tenantId: string;
  conversationId: string;
  /** The first user that it names. */
  userId?: string;
  initialMessage: string;
  /** As last resolved. */
  normalizedIntent?: IntentSnapshot;
  capabilityIds: string[];
  domains: string[];
  interfaces: string[];
  planId?: string;
  operations: OperationSnapshot[];
  finalOutcome: TaskOutcome;
  /** When an unanswered question makes it `ABANDONED`, in epoch milliseconds. */
  abandonedAt?: number;
  /** It succeeded with no clarification, correction or retry. */
  firstPass: boolean;
  clarificationCount: number;
  correctionCount: number;
  retryCount: number;
  references: { resolved: number; ambiguous: number; wrong: number };
  turns: Record<Resolution, number>;
  feedback: FeedbackSignal[];
  quality: TaskQuality;
  /** Epoch milliseconds of its first event. */
  startedAt: number;
  durationMs: number;
  /** ISO 8601. Absent while it is `UNRESOLVED` or `ABANDONED`. */
  completedAt?: string;
}

export function countOf(events: readonly TaskEvent[], type: OperationalEventType): number {
  let count = 0;
  for (const event of events) if (event.type === type) count += 1;
  return count;
}

/** `events` are one task's, in order of time. */
export function recordOf(tenantId: string, events: readonly TaskEvent[], now: number): TaskRecord {
  const task = undatedRecordOf(tenantId, events, now);
  const hasEnded = task.finalOutcome !== "UNRESOLVED" && task.finalOutcome !== "ABANDONED";
  if (hasEnded) task.completedAt = new Date(events.at(-1)?.at ?? task.startedAt).toISOString();
  return task;
}

/** Without `completedAt`, which is slow to write and which no summary reads. */
export function undatedRecordOf(tenantId: string, events: readonly TaskEvent[], now: number): TaskRecord {
  const [first] = events;
  if (first === undefined) throw new Error("A task has at least one event.");
  const endedAt = (events.at(-1) ?? first).at;
  const operations = operationsOf(events);
  const ending = endingOf(events, operations);
  const finalOutcome = outcomeAt(ending, now);
  const clarificationCount = Math.max(
    countOf(events, "CLARIFICATION_REQUESTED"),
    countOf(events, "CLARIFICATION_RESOLVED"),
  );
  const correctionCount = countOf(events, "USER_CORRECTION");
  // A user's retry and the call that it causes are one retry.
  const retryCount = Math.max(countOf(events, "USER_RETRY"), operations.filter(({ retry }) => retry).length);
  const subjects = subjectsOf(events);
  const task: Omit<TaskRecord, "quality"> = {
    taskId: first.taskId,
    tenantId,
    conversationId: events.find((event) => event.conversationId !== undefined)?.conversationId ?? first.taskId,
    userId: events.find((event) => event.userId !== undefined)?.userId,
    initialMessage: events.find((event) => event.type === "MESSAGE_RECEIVED")?.payload.text ?? "",
    normalizedIntent: intentOf(events),
    capabilityIds: subjects.capabilityIds,
    domains: subjects.domains,
    interfaces: subjects.interfaces,
    planId: events.findLast((event) => event.payload.planId !== undefined)?.payload.planId,
    operations,
    finalOutcome,
    abandonedAt: ending.abandonedAt,
    firstPass: finalOutcome === "SUCCESS" && clarificationCount + correctionCount + retryCount === 0,
    clarificationCount,
    correctionCount,
    retryCount,
    references: referencesOf(events),
    turns: turnsOf(events),
    feedback: feedbackOf(events),
    startedAt: first.at,
    durationMs: events.reduce((longest, event) => Math.max(longest, event.durationMs ?? 0), endedAt - first.at),
    completedAt: undefined,
  };
  return Object.assign(task, { quality: qualityOf(task) });
}

function subjectsOf(events: readonly TaskEvent[]): Pick<TaskRecord, "capabilityIds" | "domains" | "interfaces"> {
  const domainByCapability = new Map<string, string | undefined>();
  const domains = new Set<string>();
  const interfaces = new Set<string>();
  for (const { capabilityId, payload } of events) {
    if (capabilityId !== undefined) {
      domainByCapability.set(capabilityId, payload.domain ?? domainByCapability.get(capabilityId));
    }
    if (payload.domain !== undefined) domains.add(payload.domain);
    if (payload.interface !== undefined) interfaces.add(payload.interface);
  }
  for (const [capabilityId, stated] of domainByCapability) {
    const domain = stated ?? domainOf(capabilityId);
    if (domain !== undefined) domains.add(domain);
  }
  return { capabilityIds: [...domainByCapability.keys()], domains: [...domains], interfaces: [...interfaces] };
}

function intentOf(events: readonly TaskEvent[]): IntentSnapshot | undefined {
  const event = events.findLast(({ type }) => type === "INTENT_RESOLVED");
  if (event === undefined) return undefined;
  const { intentId, capabilityId, payload } = event;
  return { intentId, capabilityId, target: payload.target, confidence: payload.confidence };
}

/** A reference was wrong if a later correction names a reference, or another target. */
function referencesOf(events: readonly TaskEvent[]): TaskRecord["references"] {
  const references = { resolved: 0, ambiguous: 0, wrong: 0 };
  let target: string | undefined;
  for (const { type, payload } of events) {
    if (type === "REFERENCE_AMBIGUOUS") references.ambiguous += 1;
    if (type === "REFERENCE_RESOLVED") {
      references.resolved += 1;
      target = payload.target;
    }
    if (type !== "USER_CORRECTION" || references.wrong === references.resolved) continue;
    if (payload.reference !== undefined || (payload.target ?? target) !== target) references.wrong += 1;
  }
  return references;
}
