import type { AgentOperationalEvent, OperationalEventType, StoredEvent } from "../events/event.js";
import { publicEvent } from "../events/export.js";
import type { Task } from "./read.js";
import type { TaskRecord } from "./record.js";
import { isKnowledgeGap } from "./summary.js";

const STAGES = {
  message: ["MESSAGE_RECEIVED"],
  context: ["CLARIFICATION_REQUESTED", "CLARIFICATION_RESOLVED"],
  intent: ["INTENT_RESOLVED", "INTENT_AMBIGUOUS"],
  references: ["REFERENCE_RESOLVED", "REFERENCE_AMBIGUOUS"],
  retrieval: ["KNOWLEDGE_RETRIEVED"],
  policy: ["POLICY_ALLOWED", "POLICY_DENIED"],
  plan: ["PLAN_CREATED"],
  confirmation: ["CONFIRMATION_REQUESTED", "CONFIRMATION_ACCEPTED", "CONFIRMATION_REJECTED"],
  execution: ["EXECUTION_STARTED", "EXECUTION_SUCCEEDED", "EXECUTION_FAILED", "ACTIVITY_NOTED"],
  ui: ["UI_COMMAND_SUCCEEDED", "UI_COMMAND_FAILED"],
  verification: [],
  undo: ["UNDO_REQUESTED", "UNDO_SUCCEEDED", "UNDO_FAILED"],
  feedback: ["USER_CORRECTION", "USER_CANCELLATION", "USER_RETRY", "USER_FEEDBACK"],
  response: ["RESPONSE_GENERATED"],
} as const satisfies Record<string, readonly OperationalEventType[]>;
export type Stage = keyof typeof STAGES;

const STAGE_OF = new Map(
  Object.entries(STAGES).flatMap(([stage, types]) => types.map((type) => [type, stage as Stage])),
);
const TROUBLE = /_(FAILED|AMBIGUOUS|DENIED|REJECTED|CORRECTION)$|^CLARIFICATION_REQUESTED$/;

export interface TraceStep extends AgentOperationalEvent {
  stage: Stage;
  /** Since the task began. */
  offsetMs: number;
  problem: boolean;
}

/** Why a capability was chosen, from what was recorded and nothing else. */
export interface Choice {
  capabilityId: string;
  intentId?: string;
  target?: string;
  evidence: string[];
  policy?: "ALLOW" | "DENY";
  confidence?: number;
}

export interface TaskTrace {
  task: TaskRecord;
  trace: TraceStep[];
  /** Where things first went wrong. */
  firstProblem?: { stage: Stage; eventId: string; eventType: OperationalEventType };
  choices: Choice[];
}

export function traceOf({ record, events }: Task): TaskTrace {
  const complaints = record.feedback.filter(({ kind }) => kind === "complaint").map(({ eventId }) => eventId);
  const trace = events.map((event): TraceStep => {
    const isCheck = event.payload.verification === true && event.type.startsWith("EXECUTION_");
    const problem =
      TROUBLE.test(event.type) ||
      isKnowledgeGap(event) ||
      event.outcome === "FAILED" ||
      complaints.includes(event.eventId);
    const stage = isCheck ? "verification" : (STAGE_OF.get(event.type) ?? "execution");
    return { stage, offsetMs: event.at - record.startedAt, problem, ...publicEvent(record.tenantId, event) };
  });
  const first = trace.find((step) => step.problem);
  return {
    task: record,
    trace,
    firstProblem: first && { stage: first.stage, eventId: first.eventId, eventType: first.eventType },
    choices: record.capabilityIds.map((id) => choiceOf(id, events)),
  };
}

const EVIDENCE = { phrase: "Phrase", interface: "Page", selection: "Selection", semanticId: "Focus" } as const;

function choiceOf(capabilityId: string, events: readonly StoredEvent[]): Choice {
  const choice: Choice = { capabilityId, evidence: [] };
  const evidence = new Map<string, string>();
  for (const { type, payload, intentId, capabilityId: named = capabilityId } of events) {
    if (named !== capabilityId) continue;
    if (type.startsWith("POLICY_")) choice.policy = type === "POLICY_ALLOWED" ? "ALLOW" : "DENY";
    if (type === "INTENT_RESOLVED") Object.assign(choice, { intentId, confidence: payload.confidence });
    choice.target = payload.target ?? choice.target;
    for (const [field, label] of Object.entries(EVIDENCE)) {
      if (payload[field] !== undefined) evidence.set(label, String(payload[field]));
    }
    if (type === "REFERENCE_RESOLVED" && payload.reference !== undefined && payload.target !== undefined) {
      evidence.set(`"${payload.reference}"`, payload.target + (payload.resolvedBy ? ` (${payload.resolvedBy})` : ""));
    }
    if (payload.planId !== undefined) evidence.set("Plan", payload.planId);
    // What came later was no reason.
    if (type.startsWith("EXECUTION_")) break;
  }
  return { ...choice, evidence: [...evidence].map(([label, value]) => `${label} = ${value}`) };
}
