import type { Facts } from "../model/facts.js";
import type { HandlerContext, HandlerFunction } from "../model/handler.js";
import { lazyField } from "../model/lazy-field.js";
import type { Principal } from "../model/principal.js";
import type { Attempt } from "./attempt.js";
import { unsent } from "./call-error.js";

const withSignal = lazyField<"signal", AbortSignal>("signal");

/** Returns whatever the function does, so that a synchronous one costs no timer. */
export function callFunction(handler: HandlerFunction | undefined, attempt: Attempt): unknown {
  if (handler === undefined) {
    throw unsent("Its handler is a function that only the program which defined it can call", "SYSTEM_ERROR");
  }
  const context = contextOf(attempt);
  attempt.markSent();
  attempt.inUserCode = true;
  // A batch handler takes the list of inputs in the same place.
  return handler(attempt.input as Facts, context);
}

/** A user's code gets its own, so that it cannot change whose authority the run has. */
export function copyPrincipal(principal: Principal): Principal {
  return { ...principal, roles: [...principal.roles] };
}

export function contextOf(attempt: Attempt): HandlerContext {
  const { call } = attempt;
  const fields = {
    idempotencyKey: call.idempotencyKey,
    principal: copyPrincipal(call.principal),
    runId: call.runId,
    stepId: call.items[0]?.stepId ?? "",
    attempt: call.attempt,
  };
  const context = withSignal(fields, () => attempt.signal);
  if (call.mode !== "batch") return context;
  return Object.assign(context, { itemKeys: call.items.map((item) => item.idempotencyKey) });
}
