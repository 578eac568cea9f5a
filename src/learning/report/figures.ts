import { ERROR_CLASSES, type ErrorClass } from "../../model/failure.js";
import { TASK_OUTCOMES, type TaskOutcome } from "../events/event.js";
import { CALL_COUNTS, TASK_COUNTS } from "../tasks/summary.js";
import type { Latency } from "./histogram.js";
import type { Tally } from "./totals.js";

/** From 0 to 1, and 0 where there is nothing to divide by. */
export interface Rates {
  /** Of tasks. */
  completion: number;
  firstPass: number;
  clarification: number;
  correction: number;
  retry: number;
  confusion: number;
  /** Of resolved references. */
  wrongReference: number;
  /** Of turns. The three add up to 1. */
  deterministicResolution: number;
  retrieval: number;
  llmDependency: number;
  /** Of calls. */
  executionFailure: number;
}

/** What is known of a set of tasks: a tenant's, or those of a domain, a capability, an interface or a stretch of time. */
export interface Figures {
  tasks: number;
  events: number;
  turns: number;
  outcomes: Record<TaskOutcome, number>;
  rates: Rates;
  /** The mean quality score. */
  quality: number;
  /** Of whole tasks. */
  latency: Latency | null;
  invocations: number;
  failures: number;
  /** Most frequent first. */
  errors: { errorClass: ErrorClass; count: number }[];
  cost: number;
  policyDenials: number;
  uiCommands: number;
  /** Tasks that had one. */
  knowledgeGaps: number;
  uiGaps: number;
  feedback: { positive: number; strongNegative: number; weakNegative: number };
}

export interface CapabilityFigures extends Figures {
  id: string;
  /** Of its calls; null where none was timed. */
  averageMs: number | null;
  p50Ms: number | null;
  p95Ms: number | null;
  /** Of its calls. */
  successRate: number;
  failureRate: number;
  /** Of the tasks that used it. */
  confirmationRate: number;
  cancellationRate: number;
  undoRate: number;
  /** Retries for each call. */
  retryRate: number;
  /** Its most frequent cause of failure, and what usually helps. */
  mainReason?: ErrorClass;
  recommendation?: string;
}

const ADVICE: Readonly<Record<ErrorClass, string>> = {
  AUTHORIZATION_ERROR: "Check its credentials, and offer it only to those who may use it.",
  VALIDATION_ERROR: "Check its input before the call, and say what is wrong with it.",
  RESOURCE_NOT_FOUND: "Look at how references are resolved before it is called.",
  CONFLICT: "Read the current state first, or skip work that is done already.",
  STALE_VERSION: "Read the resource again just before writing it.",
  BUSINESS_RULE: "Check the rule before the call, and explain it to the user.",
  NETWORK: "Look at the connection to its service, or give it an alternative.",
  TIMEOUT: "Look at its service's speed, and at its time limit.",
  SYSTEM_ERROR: "Look at its service's logs.",
};

function named<Name extends string>(names: readonly Name[], counts: readonly number[]): Record<Name, number> {
  return Object.fromEntries(names.map((name, index) => [name, counts[index] ?? 0])) as Record<Name, number>;
}

function share(part: number, whole: number): number {
  return whole === 0 ? 0 : part / whole;
}

export function figuresOf(tally: Tally): Figures {
  const counts = named(TASK_COUNTS, tally.tasks);
  const calls = named(CALL_COUNTS, tally.calls);
  const outcomes = named(TASK_OUTCOMES, tally.outcomes);
  const { tasks } = counts;
  const turns = counts.deterministicTurns + counts.retrievalTurns + counts.llmTurns;
  return {
    tasks,
    events: counts.events,
    turns,
    outcomes,
    rates: {
      completion: share(outcomes.SUCCESS, tasks),
      firstPass: share(counts.firstPass, tasks),
      clarification: share(counts.clarified, tasks),
      correction: share(counts.corrected, tasks),
      retry: share(counts.retried, tasks),
      confusion: share(counts.confused, tasks),
      wrongReference: share(counts.wrongReferences, counts.references),
      deterministicResolution: share(counts.deterministicTurns, turns),
      retrieval: share(counts.retrievalTurns, turns),
      llmDependency: share(counts.llmTurns, turns),
      executionFailure: share(calls.failures, calls.invocations),
    },
    quality: Number(share(counts.quality, tasks).toFixed(4)),
    latency: tally.taskLatency.latency() ?? null,
    invocations: calls.invocations,
    failures: calls.failures,
    errors: ERROR_CLASSES.map((errorClass, index) => ({ errorClass, count: tally.errors[index] ?? 0 }))
      .filter(({ count }) => count > 0)
      .sort((a, b) => b.count - a.count),
    cost: Number(calls.cost.toPrecision(12)),
    policyDenials: calls.policyDenials,
    uiCommands: counts.uiCommands,
    knowledgeGaps: counts.knowledgeGaps,
    uiGaps: counts.uiGaps,
    feedback: { positive: counts.praised, strongNegative: counts.complained, weakNegative: counts.doubted },
  };
}

export function capabilityFiguresOf(id: string, tally: Tally): CapabilityFigures {
  const figures = figuresOf(tally);
  const calls = named(CALL_COUNTS, tally.calls);
  const mainReason = figures.errors[0]?.errorClass;
  return {
    id,
    ...figures,
    ...(tally.callLatency.latency() ?? { averageMs: null, p50Ms: null, p95Ms: null }),
    successRate: share(calls.successes, calls.invocations),
    failureRate: share(calls.failures, calls.invocations),
    confirmationRate: share(calls.confirmed, calls.uses),
    cancellationRate: share(calls.cancelled, calls.uses),
    undoRate: share(calls.undone, calls.uses),
    retryRate: Math.min(1, share(calls.retries, calls.invocations)),
    ...(mainReason && { mainReason, recommendation: ADVICE[mainReason] }),
  };
}
