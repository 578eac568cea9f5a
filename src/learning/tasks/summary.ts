import type { ErrorClass } from "../../model/failure.js";
import type { TaskEvent, TaskOutcome } from "../events/event.js";
import { domainOf, UNNAMED } from "./operations.js";
import { countOf, type TaskRecord } from "./record.js";

/** What is counted for a task. Stored summaries and totals hold them in this order, so add only at the end. */
export const TASK_COUNTS = [
  "tasks",
  "events",
  "quality",
  "firstPass",
  "deterministicTurns",
  "retrievalTurns",
  "llmTurns",
  "clarified",
  "corrected",
  "retried",
  "references",
  "wrongReferences",
  "uiCommands",
  "uiGaps",
  "knowledgeGaps",
  "confused",
  "praised",
  "complained",
  "doubted",
] as const;

/** What is counted for each capability of a task, under the same rule. */
export const CALL_COUNTS = [
  "uses",
  "invocations",
  "successes",
  "failures",
  "cost",
  "retries",
  "confirmed",
  "cancelled",
  "undone",
  "policyDenials",
] as const;

export type TaskCounts = Record<(typeof TASK_COUNTS)[number], number>;
export type CallCounts = Record<(typeof CALL_COUNTS)[number], number>;

export type CapabilitySummary = [
  id: string,
  domain: string | null,
  counts: number[],
  durationsMs: number[],
  errors: ErrorClass[],
];

/** All that a report needs of a task. It holds no text of the user's. */
export type TaskSummary = [
  outcome: TaskOutcome,
  abandonedAt: number | null,
  durationMs: number | null,
  counts: number[],
  domains: string[],
  interfaces: string[],
  capabilities: CapabilitySummary[],
];

const LOW_CONFIDENCE = 0.5;

export function isKnowledgeGap({ type, payload }: TaskEvent): boolean {
  return type === "KNOWLEDGE_RETRIEVED" && (payload.found === false || (payload.confidence ?? 1) < LOW_CONFIDENCE);
}

/** An element that could not be used, or a request that was not understood though its element was known. */
export function isUiGap({ type, payload }: TaskEvent): boolean {
  return type === "UI_COMMAND_FAILED" || (type === "INTENT_AMBIGUOUS" && payload.semanticId !== undefined);
}

export function summaryOf(task: TaskRecord, events: readonly TaskEvent[]): TaskSummary {
  const durationMs = events.some((event) => event.payload.untimed) ? null : task.durationMs;
  const counts = taskCountsOf(task, events);
  return [
    task.finalOutcome,
    task.abandonedAt ?? null,
    durationMs,
    withoutLastZeros(TASK_COUNTS.map((name) => counts[name])),
    task.domains,
    task.interfaces,
    capabilitiesOf(task, events),
  ];
}

function withoutLastZeros(counts: number[]): number[] {
  while (counts.at(-1) === 0) counts.pop();
  return counts;
}

function taskCountsOf(task: TaskRecord, events: readonly TaskEvent[]): TaskCounts {
  const gave = (kind: string): number => Number(task.feedback.some((signal) => signal.kind === kind));
  return {
    tasks: 1,
    events: events.length,
    quality: Math.round(task.quality.score * 10_000) / 10_000,
    firstPass: Number(task.firstPass),
    deterministicTurns: task.turns.deterministic,
    retrievalTurns: task.turns.retrieval,
    llmTurns: task.turns.llm,
    clarified: Number(task.clarificationCount > 0),
    corrected: Number(task.correctionCount > 0),
    retried: Number(task.retryCount > 0),
    references: task.references.resolved,
    wrongReferences: task.references.wrong,
    uiCommands: countOf(events, "UI_COMMAND_SUCCEEDED") + countOf(events, "UI_COMMAND_FAILED"),
    uiGaps: Number(events.some(isUiGap)),
    knowledgeGaps: Number(events.some(isKnowledgeGap)),
    confused: gave("confusion") || gave("repetition"),
    praised: gave("praise"),
    complained: gave("complaint"),
    doubted: Number(task.feedback.some((signal) => signal.strength === "weak")),
  };
}

interface Use extends CallCounts {
  domain: string | undefined;
  durationsMs: number[];
  errors: ErrorClass[];
}

function newUse(id: string): Use {
  return {
    uses: 1,
    invocations: 0,
    successes: 0,
    failures: 0,
    cost: 0,
    retries: 0,
    confirmed: 0,
    cancelled: 0,
    undone: 0,
    policyDenials: 0,
    domain: domainOf(id),
    durationsMs: [],
    errors: [],
  };
}

const MARKS: Partial<Record<TaskEvent["type"], "confirmed" | "cancelled" | "undone" | "retries">> = {
  CONFIRMATION_REQUESTED: "confirmed",
  CONFIRMATION_REJECTED: "cancelled",
  USER_CANCELLATION: "cancelled",
  UNDO_REQUESTED: "undone",
  UNDO_SUCCEEDED: "undone",
  UNDO_FAILED: "undone",
  USER_RETRY: "retries",
};

function capabilitiesOf(task: TaskRecord, events: readonly TaskEvent[]): CapabilitySummary[] {
  const uses = new Map<string, Use>();
  const useOf = (id: string): Use => {
    const use = uses.get(id) ?? newUse(id);
    uses.set(id, use);
    return use;
  };
  for (const operation of task.operations) {
    const use = useOf(operation.capabilityId);
    use.invocations += 1;
    use.cost += operation.cost ?? 0;
    if (operation.retry) use.retries += 1;
    if (operation.status === "SUCCEEDED") use.successes += 1;
    if (operation.status === "FAILED") use.failures += 1;
    if (operation.errorClass !== undefined) use.errors.push(operation.errorClass);
    if (operation.durationMs !== undefined) use.durationsMs.push(operation.durationMs);
  }
  // An event that names no capability is about the one last named.
  let current: readonly string[] = task.capabilityIds.slice(0, 1);
  for (const { type, capabilityId, payload } of events) {
    if (capabilityId !== undefined) {
      const use = useOf(capabilityId);
      use.domain = payload.domain ?? use.domain;
    }
    current = capabilityId === undefined ? (payload.capabilityIds ?? current) : [capabilityId];
    if (type === "POLICY_DENIED") useOf(current[0] ?? UNNAMED).policyDenials += 1;
    const mark = MARKS[type];
    if (mark !== undefined) for (const id of current) useOf(id)[mark] ||= 1;
  }
  return [...uses].map(([id, use]) => {
    const counts = withoutLastZeros(CALL_COUNTS.map((name) => use[name]));
    return [id, use.domain ?? null, counts, use.durationsMs, use.errors];
  });
}
