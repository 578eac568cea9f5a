import type { CallOutcome, Failure } from "../model/failure.js";
import type { Attempt } from "./attempt.js";
import { CallError } from "./call-error.js";
import { answeredOutcomes, failedOutcomes } from "./outcomes.js";

/** A longer delay would overflow and fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
const NEXT_MICROTASK = Promise.resolve();

/** A call whose answer is still to come. The first of its answer, its time-out and an abort settles it. */
export class PendingCall {
  readonly outcomes: Promise<readonly CallOutcome[]>;
  readonly #inFlight: Set<PendingCall>;
  /** Absent once settled, so that the set's outgrown tables keep no run alive (see `UnderWay`). */
  #open: { attempt: Attempt; resolve(outcomes: readonly CallOutcome[]): void } | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(attempt: Attempt, answer: PromiseLike<unknown>, startedAt: number, inFlight: Set<PendingCall>) {
    this.#inFlight = inFlight;
    this.outcomes = new Promise((resolve) => {
      this.#open = { attempt, resolve };
    });
    Promise.resolve(answer).then(
      (result) => this.#settle(answeredOutcomes, result),
      (error) => this.#settle(failedOutcomes, error),
    );
    // A timer costs more than the rest of a call, and an answer that is ready needs none.
    NEXT_MICROTASK.then(() => this.#watch(startedAt));
  }

  readonly abort = (): void => {
    this.#interrupt("AbortError", { class: "SYSTEM_ERROR", message: "The call was cancelled", transient: false });
  };

  #watch(startedAt: number): void {
    if (this.#open === undefined) return;
    const { attempt } = this.#open;
    const { timeoutMs } = attempt.call;
    const { queuedMs } = attempt;
    const left = Math.ceil(timeoutMs + queuedMs - (performance.now() - startedAt));
    const message = `Timed out after ${timeoutMs} ms`;
    const timeOut = (): void => {
      if (attempt.queuedMs > queuedMs) this.#watch(startedAt);
      else this.#interrupt("TimeoutError", { class: "TIMEOUT", message, transient: true });
    };
    this.#timer = setTimeout(timeOut, Math.min(Math.max(left, 1), MAX_TIMER_MS));
    this.#inFlight.add(this);
  }

  #interrupt(name: string, failure: Omit<Failure, "delivery">): void {
    if (this.#open === undefined) return;
    const { attempt } = this.#open;
    this.#settle(failedOutcomes, new CallError({ ...failure, delivery: attempt.sent ? "unknown" : "unsent" }));
    attempt.stop(new DOMException(failure.message, name));
  }

  #settle(outcomesOf: (attempt: Attempt, value: unknown) => CallOutcome[], value: unknown): void {
    if (this.#open === undefined) return;
    const { attempt, resolve } = this.#open;
    this.#open = undefined;
    if (this.#timer !== undefined) {
      clearTimeout(this.#timer);
      this.#inFlight.delete(this);
    }
    resolve(outcomesOf(attempt, value));
  }
}
