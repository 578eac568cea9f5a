import { isDeepStrictEqual } from "node:util";
import { type FunctionTool, getCurrentTrace, type RunContext } from "@openai/agents";
import type { Answer } from "../../calls/conversation.js";
import { awaitsPerson } from "../../calls/notice.js";
import { deferred } from "../../model/deferred.js";
import { messageOf, RumoError } from "../../model/diagnostic.js";
import { Refused } from "../../model/failure.js";
import type { Ending, FrameworkCall, Governor } from "../governor.js";
import type { CallOptions } from "../options.js";
import { isNotTheRequester } from "../requester.js";
import { requireUnrounded } from "../rounded-numbers.js";
import { describeTool, type Occasion } from "./describe-tool.js";
import type { PausedCall, RunNotice } from "./paused-calls.js";
import { transcripts } from "./runs.js";
import type { Details } from "./unswallowed.js";

/** The runner comes to a tool's turn at once, unless the run has been stopped. */
const TURN_PATIENCE_MS = 5000;
export const ERROR_TEXT = "An error occurred while running the tool.";

export interface Request {
  runContext: RunContext;
  callId: string | undefined;
  /** As the model wrote them. */
  args: unknown;
  /** What the tool's parameters make of them. */
  input: unknown;
  repeatOf?: string | undefined;
  paused: PausedCall | undefined;
  /** What the program answered to the interruption. */
  onConfirm?: CallOptions["onConfirm"];
}

export function currentThread(): string | undefined {
  return getCurrentTrace()?.groupId ?? undefined;
}

/**
 * One call, which the SDK asks about twice: `needsApproval`, the only place where it can pause, and then `invoke`. Only
 * making a call shows whether it waits. So it is made at the first, and the tool itself is held back until the second.
 */
export class ToolCall {
  readonly request: Request;
  readonly #ending: Promise<Ending>;
  readonly #isReady = deferred<undefined>();
  readonly #turn = deferred<Details>();
  #failure: { error: unknown; shown: Promise<unknown> } | undefined;

  constructor(governor: Governor<RunContext>, tool: FunctionTool, request: Request) {
    this.request = request;
    const occasion: Occasion = {
      runContext: request.runContext,
      details: () => this.#details(),
      onError: (error, shown) => {
        this.#failure = { error, shown };
      },
    };
    // An approved write goes ahead whatever becomes of this run.
    const isMade = request.paused?.awaits !== undefined;
    if (isMade) this.#turn.resolve({});
    this.#ending = this.#made(governor, describeTool(tool, occasion), request).catch((error: unknown) => {
      // It may have written, so the model must not hear of a failure. The run stops, and can be resumed.
      if (isMade || isNotTheRequester(error)) throw error;
      return { error };
    });
  }

  /** The notice, if it waits for a person. Nothing once a new call's tool is about to be called, or will not be. */
  async waiting(): Promise<RunNotice | undefined> {
    const isMade = this.request.paused?.awaits !== undefined;
    const ending = await (isMade ? this.#ending : Promise.race([this.#ending, this.#isReady.promise]));
    const answer = ending !== undefined && "answer" in ending ? ending.answer : undefined;
    if (!awaitsPerson(answer)) return undefined;
    this.#turn.resolve({});
    return answer;
  }

  /** What the model is given. */
  async output(details: Details): Promise<unknown> {
    this.#turn.resolve(details);
    const ending = await this.#ending;
    if ("answer" in ending) return ending.answer;
    const { error } = ending;
    if (error instanceof RumoError && error.kind === "invalid" && error.code !== "INVALID_INPUT") throw error;
    if (this.#failure === undefined || this.#failure.error !== error) return `${ERROR_TEXT} ${messageOf(error)}`;
    const shown = await this.#failure.shown;
    // The SDK's own text hides every message, but a refusal's is written for the model.
    return error instanceof Refused && String(shown).startsWith(ERROR_TEXT) ? `${shown} ${error.message}` : shown;
  }

  async #made(
    governor: Governor<RunContext>,
    tool: ReturnType<typeof describeTool>,
    request: Request,
  ): Promise<Ending> {
    const { runContext, callId, args, input, repeatOf, paused, onConfirm } = request;
    requireUnrounded(args);
    const transcript = transcripts.of(runContext);
    // A transcript holds arguments as the model wrote them.
    const asJudged = (answer: Answer): Answer =>
      isDeepStrictEqual(answer.input, args) ? { ...answer, input } : answer;
    const call: FrameworkCall<RunContext> = {
      config: runContext,
      thread: paused === undefined ? currentThread() : paused.thread,
      firstMadeFor: paused?.requester,
      repeatOf,
      conversation: transcript && {
        callId,
        answers: () => transcript.answers.map(asJudged),
        shownAs: (result) => (result === undefined ? "undefined" : result),
      },
      options: onConfirm && { onConfirm },
    };
    if (paused?.awaits === undefined) return { answer: await governor.call(tool, input, call) };
    const { runId, isRepeat } = paused.awaits;
    return governor.resume(tool, input, call, { runId, isRepeat });
  }

  #details(): Promise<Details> {
    this.#isReady.resolve(undefined);
    const stopped = (): void =>
      this.#turn.reject(new Refused("The agent's run was stopped before the tool was called."));
    const timer = setTimeout(stopped, TURN_PATIENCE_MS);
    return this.#turn.promise.finally(() => clearTimeout(timer));
  }
}
