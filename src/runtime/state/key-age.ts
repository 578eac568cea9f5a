import type { RunState } from "./run-state.js";
import type { Step } from "./step.js";

/** Nodes' clocks differ by this much, and time services correct by as much, without anything being wrong. */
const CLOCK_SKEW_MS = 60_000;
const CENTURY_MS = 100 * 365 * 86_400_000;

/** The first time that a write's present idempotency key may have reached its service. */
export interface FirstSending {
  key: string;
  /** The run's `elapsedMs` then. */
  elapsedMs: number;
  /** Which of the step's calls it was. */
  call: number;
  /** A call with this key has ended in doubt, so the service may still be working on it. */
  unanswered?: true;
}

/** How much time may lie between two readings of the clock. A clock that stepped back could hide any amount. */
export function timeBetween(earlier: number, later: number): number {
  return later < earlier - CLOCK_SKEW_MS ? CENTURY_MS : Math.abs(later - earlier);
}

/** Call when a step starts. Sending a key again does not make its service keep it longer, whoever asked for that. */
export function noteSending({ elapsedMs }: RunState, step: Step): void {
  const { idempotencyKey: key, calls: call } = step;
  if (key !== undefined && key !== step.firstSending?.key) step.edit().firstSending = { key, elapsedMs, call };
}

/** Call when a step's call has ended in doubt. */
export function noteUnanswered(step: Step): void {
  const { firstSending } = step.edit();
  if (firstSending !== undefined) firstSending.unanswered = true;
}

/** Call when a step's latest call is known never to have left. */
export function noteUnsent(step: Step): void {
  if (step.status === "RUNNING" && step.firstSending?.call === step.calls) step.edit().firstSending = undefined;
}

/** How long before `at` a write's key was first sent. */
export function keyAgeMs(state: RunState, { firstSending }: Step, at: number): number {
  if (firstSending === undefined) return 0;
  return state.elapsedMs - firstSending.elapsedMs + timeBetween(state.updatedAt, at);
}
