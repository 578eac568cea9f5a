import { isRecord, newFacts } from "../model/facts.js";
import type { Failure } from "../model/failure.js";
import { compileExpression, type Scope } from "../policy/expression.js";
import { describeThrown } from "./classify.js";

/** What `refusedWhen` reads as `error`, for something that a user's code threw. */
export function fieldsOfThrown(thrown: unknown, failure: Failure): object {
  const { name, code, status = failure.status, ...own } = isRecord(thrown) ? thrown : newFacts();
  return { ...own, name, code, status, message: describeThrown(thrown) };
}

/** The failure as a refusal, where `refusedWhen` holds of its error. One that cannot be decided leaves the doubt. */
export function refusedIf(refusedWhen: string | undefined, failure: Failure, scope: Scope): Failure {
  const verdict = refusedWhen === undefined ? undefined : compileExpression(refusedWhen).evaluate(scope);
  return verdict?.known && verdict.value === true ? { ...failure, delivery: "refused", details: undefined } : failure;
}
