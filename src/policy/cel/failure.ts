/** An expression or template that can never be evaluated. */
export class ExpressionError extends Error {
  override readonly name: string = "ExpressionError";
}

/**
 * CEL's third truth value, thrown during evaluation. Not an `Error`: it is routine, and a stack trace
 * would cost more than the evaluation. Its reason never quotes a value.
 */
export class Unknown {
  readonly reason: string;
  readonly cause: "error" | "absent" | "pending";

  constructor(reason: string, cause: Unknown["cause"] = "error") {
    this.reason = reason;
    this.cause = cause;
  }
}

const WEIGHT = { absent: 0, error: 1, pending: 2 };

/**
 * Keeps an unknown operand of `&&` or `||` while the others are tried. One that is pending may still
 * decide the whole, and an error must not pass for mere absence. Anything else that was thrown goes on.
 */
export function deferUnknown(thrown: unknown, earlier: Unknown | undefined): Unknown {
  if (!(thrown instanceof Unknown)) throw thrown;
  return earlier !== undefined && WEIGHT[earlier.cause] >= WEIGHT[thrown.cause] ? earlier : thrown;
}
