import type { Delivery, ErrorClass, Failure } from "../model/failure.js";

/** A failure that a handler has classified. Its message is scrubbed and shortened on the way out. */
export class CallError extends Error {
  readonly failure: Failure;
  /** Whoever wrote its message knew which secrets it could hold, and has hidden them. */
  isConcealed = false;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }

  /** The same cause, where the call as a whole got further or less far than the part that failed. */
  deliveredAs(delivery: Delivery, prefix: string): CallError {
    return new CallError({ ...this.failure, delivery, message: `${prefix}: ${this.failure.message}` });
  }
}

/** The call could not be made, and trying again would not help. */
export function unsent(message: string, errorClass: ErrorClass = "VALIDATION_ERROR"): CallError {
  return new CallError({ class: errorClass, message, delivery: "unsent", transient: false });
}

/** An answer came that cannot be used, so it says nothing of what was done. */
export function unusable(message: string): CallError {
  return new CallError({ class: "SYSTEM_ERROR", message, delivery: "unknown", transient: false });
}
