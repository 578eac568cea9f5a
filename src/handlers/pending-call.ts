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
  readonly #attempt: Attempt;
  readonly #inFlight: Set<PendingCall>;
  /** Absent once settled. */
  #resolve: ((outcomes: readonly CallOutcome[]) => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(attempt: Attempt, answer: PromiseLike<unknown>, startedAt: number, inFlight: Set<PendingCall>) {
    this.#attempt = attempt;
    this.#inFlight = inFlight;
    this.outcomes = new Promise((resolve) => {
      this.#resolve = resolve;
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
    if (this.#resolve === undefined) return;
    const { timeoutMs } = this.#attempt.call;
    const { queuedMs } = this.#attempt;
    const left = Math.ceil(timeoutMs + queuedMs - (performance.now() - startedAt));
    const message = `Timed out after ${timeoutMs} ms`;
    const timeOut = (): void => {
      if (this.#attempt.queuedMs > queuedMs) this.#watch(startedAt);
      else this.#interrupt("TimeoutError", { class: "TIMEOUT", message, transient: true });
    };
    this.#timer = setTimeout(timeOut, Math.min(Math.max(left, 1), MAX_TIMER_MS));
    this.#inFlight.add(this);
  }

  #interrupt(name: string, failure: Omit<Failure, "delivery">): void {
    if (this.#resolve === undefined) return;
    this.#settle(failedOutcomes, new CallError({ ...failure, delivery: this.#attempt.sent ? "unknown" : "unsent" }));
    this.#attempt.stop(new DOMException(failure.message, name));
  }

  #settle(outcomesOf: (attempt: Attempt, value: unknown) => CallOutcome[], value: unknown): void {
    const resolve = this.#resolve;
    if (resolve === undefined) return;
    this.#resolve = undefined;
    if (this.#timer !== undefined) {
      clearTimeout(this.#timer);
      this.#inFlight.delete(this);
    }
    resolve(outcomesOf(this.#attempt, value));
  }
}
