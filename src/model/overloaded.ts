import { RumoError } from "./diagnostic.js";

/** A queue, a rate or a budget is used up. Nothing was stored, and the same request may succeed later. */
export class OverloadedError extends RumoError {
  readonly retryInMs: number;

  constructor(code: string, message: string, retryInMs: number) {
    super("unavailable", code, message);
    this.retryInMs = retryInMs;
  }
}
