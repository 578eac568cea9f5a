import { CallError } from "../handlers/call-error.js";
import { statusFailure, thrownFailure } from "../handlers/classify.js";
import { answeredFailure, rejectsArguments, textOfResult } from "../handlers/mcp/tool-errors.js";
import { fieldsOfThrown, refusedIf } from "../handlers/refusal.js";
import { encodeValue } from "../model/codec.js";
import { isRecord, newFacts } from "../model/facts.js";
import type { Failure } from "../model/failure.js";
import type { HandlerContext } from "../model/handler.js";
import { jsonText, stringifyJson } from "../model/json.js";
import { factsOfCall } from "../model/tool-call.js";
import type { ToolNotice } from "./notice.js";
import type { GovernedTool } from "./tool.js";
import type { ToolSettings } from "./tool-settings.js";

/** A call that this process may have to carry out. */
export interface LiveCall {
  /** A tool may close over its request, so an approval calls the very function that was asked. */
  tool: GovernedTool;
  /** Its run has been taken from the store, so time may have passed since it was cleared of doubts. */
  isResumed?: boolean;
  /** For a caller-run tool: the requests that are open for it, each by the way to answer it. */
  takers?: Set<(notice: ToolNotice) => void>;
  /** One of them has been told to proceed, and the write is in flight. */
  isHandedOut?: boolean;
  /** How the latest attempt failed, in the tool's own words. */
  failure?: { thrown: unknown } | { answered: unknown } | undefined;
}

/** Calls the tool once. It throws a `CallError` that says whether the tool refused, or may have written. */
export async function attempt(
  live: LiveCall,
  { refusedWhen }: ToolSettings,
  input: unknown,
  context: HandlerContext,
): Promise<unknown> {
  const { tool } = live;
  const judged = (failure: Failure, error: object): CallError => {
    const facts = newFacts(factsOfCall(tool.name, input));
    const scope = { facts, principal: context.principal, now: Date.now(), error };
    const judgement = new CallError(refusedIf(refusedWhen, failure, scope));
    judgement.isConcealed = tool.concealsSecrets === true;
    return judgement;
  };
  live.failure = undefined;
  let result: unknown;
  try {
    result = await tool.execute(input, context);
  } catch (thrown) {
    if (!context.signal.aborted) live.failure = { thrown };
    const failure = failureOf(thrown);
    // A server that fell silent has given no answer to judge.
    if (thrown instanceof CallError && failure.delivery !== "errored") throw thrown;
    throw judged(failure, fieldsOfThrown(thrown, failure));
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

/** A client's reply often holds methods. The model would have got its JSON, so that is no reason to doubt the write. */
function storable(result: unknown): unknown {
  try {
    encodeValue(result);
    return result;
  } catch {
    return JSON.parse(jsonText(result));
  }
}
