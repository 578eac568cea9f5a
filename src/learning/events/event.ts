import type { ErrorClass } from "../../model/failure.js";

export const OPERATIONAL_EVENT_TYPES = [
  "MESSAGE_RECEIVED",
  "INTENT_RESOLVED",
  "INTENT_AMBIGUOUS",
  "CLARIFICATION_REQUESTED",
  "CLARIFICATION_RESOLVED",
  "REFERENCE_RESOLVED",
  "REFERENCE_AMBIGUOUS",
  "PLAN_CREATED",
  "POLICY_ALLOWED",
  "POLICY_DENIED",
  "CONFIRMATION_REQUESTED",
  "CONFIRMATION_ACCEPTED",
  "CONFIRMATION_REJECTED",
  "EXECUTION_STARTED",
  "EXECUTION_SUCCEEDED",
  "EXECUTION_FAILED",
  "USER_CORRECTION",
  "USER_CANCELLATION",
  "USER_RETRY",
  "UNDO_REQUESTED",
  "UNDO_SUCCEEDED",
  "UNDO_FAILED",
  "UI_COMMAND_SUCCEEDED",
  "UI_COMMAND_FAILED",
  "KNOWLEDGE_RETRIEVED",
  "RESPONSE_GENERATED",
  /** A rating given outside the conversation, such as a thumb. */
  "USER_FEEDBACK",
  /** Kept in the trace, and no call: an activity that was scheduled, suspended or resumed. */
  "ACTIVITY_NOTED",
] as const;
export type OperationalEventType = (typeof OPERATIONAL_EVENT_TYPES)[number];

export const TASK_OUTCOMES = ["SUCCESS", "PARTIAL_SUCCESS", "FAILED", "CANCELLED", "ABANDONED", "UNRESOLVED"] as const;
export type TaskOutcome = (typeof TASK_OUTCOMES)[number];

export const RESOLUTIONS = ["deterministic", "retrieval", "llm"] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/**
 * The payload fields that Rumo reads. Each is optional, and any other field is kept as it came.
 * In a stored event they have these types, and personal data in them reads `[email]`, `[cpf]` and so on.
 */
export interface EventPayload {
  /** What the user wrote, or the question or answer of a clarification. */
  text?: string;
  /** The words that named the intent, where they are only part of `text`. */
  phrase?: string;
  /** The words that pointed at something: "essa permissão". On a correction, the reference that was wrong. */
  reference?: string;
  /** The entity that was meant: `WP-123`. */
  target?: string;
  /** The rule that gave `target`, such as `selectedEntity` or `lastReferencedEntity`. */
  resolvedBy?: string;
  /** The entity that was selected on the screen. */
  selection?: string;
  /** The field or element concerned: `workPermit.validity`. */
  semanticId?: string;
  /** Default: the capability's id up to its first dot. */
  domain?: string;
  /** The page or screen that the user was on. */
  interface?: string;
  /** How the turn was understood. */
  resolution?: Resolution;
  /** From 0 to 1: of an intent, a reference or a retrieval. */
  confidence?: number;
  /** On `KNOWLEDGE_RETRIEVED`: what was searched for, and whether anything was found. */
  query?: string;
  found?: boolean;
  /** Every stored failure has one: the sender's, or one read from `status` and `error`. */
  errorClass?: ErrorClass;
  error?: string;
  status?: number;
  /** The agent that made the call. */
  agentId?: string;
  cost?: number;
  modelCalls?: number;
  /** On a call: 2 or more is a retry. */
  attempt?: number;
  /** The call checks an earlier write. */
  verification?: boolean;
  /** On an undo: the system did it, so it says nothing of the user's mind. */
  automatic?: boolean;
  /** Outranks what the text seems to say. */
  feedback?: "positive" | "negative";
  planId?: string;
  /** On a plan or a confirmation: the capabilities that it covers. */
  capabilityIds?: readonly string[];
  /** On a question or a confirmation: when the task counts as abandoned, in epoch milliseconds. */
  expiresAt?: number;
  /** Set on what comes from Rumo's own journal, and on nothing else. */
  runId?: string;
  /** The source had no times, so the event's is that of its import. */
  untimed?: boolean;
  [other: string]: unknown;
}

/** An event as an agent sends it. Its task is its `correlationId`, or else its `conversationId`. */
export interface AgentOperationalEvent {
  eventId: string;
  /** ISO 8601. */
  timestamp: string;
  tenantId?: string;
  userId?: string;
  conversationId?: string;
  correlationId?: string;
  operationId?: string;
  intentId?: string;
  capabilityId?: string;
  eventType: OperationalEventType;
  payload?: unknown;
  durationMs?: number;
  /** On `RESPONSE_GENERATED` it is the outcome of the whole task. */
  outcome?: TaskOutcome;
}

/** An event that has been checked and redacted. An id that held personal data is a stable pseudonym. */
export interface TaskEvent {
  eventId: string;
  taskId: string;
  /** Epoch milliseconds. */
  at: number;
  /** How far into that millisecond, where the source said. It orders events and measures nothing. */
  nanos?: number;
  type: OperationalEventType;
  userId?: string;
  conversationId?: string;
  operationId?: string;
  intentId?: string;
  capabilityId?: string;
  durationMs?: number;
  outcome?: TaskOutcome;
  payload: EventPayload;
}

export interface StoredEvent extends TaskEvent {
  /** Rises with the order of arrival in its tenant, and breaks ties between equal times. */
  sequence: number;
}
