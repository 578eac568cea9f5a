import { CallError } from "../handlers/call-error.js";
import { describeThrown, statusFailure, thrownFailure } from "../handlers/classify.js";
import { answeredFailure, rejectsArguments, textOfResult } from "../handlers/mcp/tool-errors.js";
import { encodeValue } from "../model/codec.js";
import { isRecord, newFacts } from "../model/facts.js";
import type { Failure } from "../model/failure.js";
import type { HandlerContext } from "../model/handler.js";
import { jsonText, stringifyJson } from "../model/json.js";
import { TOOL_INPUT_FACT } from "../model/tool-call.js";
import { compileExpression } from "../policy/expression.js";
import type { GovernedTool } from "./tool.js";

/** A call that this process may have to carry out. */
export interface LiveCall {
  /** A tool may close over its request, so an approval calls the very function that was asked. */
  tool: GovernedTool;
  /** Its run has been taken from the store, so time may have passed since it was cleared of doubts. */
  isResumed?: boolean;
  /** How the latest attempt failed, in the tool's own words. */
  failure?: { thrown: unknown } | { answered: unknown } | undefined;
}

/** Calls the tool once. It throws a `CallError` that says whether the tool refused, or may have written. */
export async function attempt(live: LiveCall, input: unknown, context: HandlerContext): Promise<unknown> {
  const { tool } = live;
  const judged = (failure: Failure, error: object): CallError =>
    new CallError(
      isRefusal(tool, error, input, context) ? { ...failure, delivery: "refused", details: undefined } : failure,
    );
  live.failure = undefined;
  let result: unknown;
  try {
    result = await tool.execute(input, context);
  } catch (thrown) {
    if (!context.signal.aborted) live.failure = { thrown };
    const failure = failureOf(thrown);
    const { name, code, status = failure.status, ...own } = isRecord(thrown) ? thrown : newFacts();
    throw judged(failure, { ...own, name, code, status, message: describeThrown(thrown) });
  }
  if (!isRecord(result) || result.isError !== true) return storable(result);
  live.failure = { answered: result };
  const text = textOfResult(result) || stringifyJson(storable(result));
  throw judged(answeredFailure(text, text, tool.isClosedWorld === true), { message: text, ...result });
}

function failureOf(thrown: unknown): Failure {
  if (thrown instanceof CallError) return thrown.failure;
  const failure = thrownFailure(thrown);
  if (failure.delivery !== "errored") return failure;
  if (rejectsArguments(thrown)) return { ...failure, class: "VALIDATION_ERROR", delivery: "refused" };
  // A tool is taken for one request, so its status means what it would to the HTTP handler.
  return failure.status === undefined ? failure : statusFailure(failure.status, failure.message);
}

/** An expression that cannot be decided leaves the doubt. */
function isRefusal({ settings }: GovernedTool, error: object, input: unknown, { principal }: HandlerContext): boolean {
  if (settings.refusedWhen === undefined) return false;
  const scope = { facts: newFacts({ [TOOL_INPUT_FACT]: input }), principal, now: Date.now(), error };
  const verdict = compileExpression(settings.refusedWhen).evaluate(scope);
  return verdict.known && verdict.value === true;
}

/** A client's reply often holds methods. The model would have got its JSON, so that is no reason to doubt the write. */
function storable(result: unknown): unknown {
  try {
    encodeValue(result);
    return result;
  } catch {
    return JSON.parse(jsonText(result));
  }
}
