import { type FunctionTool, getCurrentTrace, type RunContext } from "@openai/agents";
import type { Answer } from "../../calls/conversation.js";
import { isToolNotice, type ToolNotice } from "../../calls/notice.js";
import { messageOf, RumoError } from "../../model/diagnostic.js";
import { Refused } from "../../model/failure.js";
import type { Ending, FrameworkCall, Governor } from "../governor.js";
import type { CallOptions } from "../options.js";
import { requireUnrounded } from "../rounded-numbers.js";
import { describeTool, type Occasion } from "./describe-tool.js";
import type { PausedCall } from "./paused-calls.js";
import type { Details } from "./unswallowed.js";

/** The runner comes to a tool's turn at once, unless the run has been stopped. */
const TURN_PATIENCE_MS = 5000;
const ERROR_TEXT = "An error occurred while running the tool.";

export interface Request {
  runContext: RunContext;
  callId: string | undefined;
  input: unknown;
  answers(): Answer[];
  paused: PausedCall | undefined;
  /** What the program answered to the interruption. */
  onConfirm?: CallOptions["onConfirm"];
}

/**
 * One call, which the SDK asks about twice: `needsApproval`, the only place where it can pause, and then `invoke`. Only
 * making a call shows whether it waits. So it is made at the first, and the tool itself is held back until the second.
 */
export class ToolCall {
  readonly thread: string | undefined;
  readonly #ending: Promise<Ending>;
  readonly #isReady = deferred<undefined>();
  readonly #turn = deferred<Details>();
  #failure: { error: unknown; shown: Promise<unknown> } | undefined;

  constructor(governor: Governor<RunContext>, tool: FunctionTool, request: Request) {
    this.thread = request.paused === undefined ? (getCurrentTrace()?.groupId ?? undefined) : request.paused.thread;
    const occasion: Occasion = {
      runContext: request.runContext,
      details: () => this.#details(),
      onError: (error, shown) => {
        this.#failure = { error, shown };
      },
    };
    // An approved write goes ahead whatever becomes of this run.
    if (request.paused !== undefined) this.#turn.resolve({});
    this.#ending = this.#made(governor, describeTool(tool, occasion), request).catch((error: unknown) => ({ error }));
  }

  /** The notice, if it waits for approval. Nothing once the tool is about to be called, or will not be. */
  async waiting(): Promise<ToolNotice | undefined> {
    const ending = await Promise.race([this.#ending, this.#isReady.promise]);
    const answer = ending !== undefined && "answer" in ending ? ending.answer : undefined;
    if (!isToolNotice(answer) || answer.rumo !== "AWAITING_CONFIRMATION") return undefined;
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
    const { runContext, callId, input, answers, paused, onConfirm } = request;
    if (input === undefined) throw new RumoError("invalid", "INVALID_INPUT", "Its arguments are not valid JSON.");
    requireUnrounded(input);
    const call: FrameworkCall<RunContext> = {
      config: runContext,
      thread: this.thread,
      conversation: { callId, answers, shownAs: (result) => (result === undefined ? "undefined" : result) },
      options: onConfirm && { onConfirm },
    };
    if (paused === undefined) return { answer: await governor.call(tool, input, call) };
    return governor.resume(tool, input, call, { runId: paused.runId, isRepeat: paused.isRepeat });
  }

  #details(): Promise<Details> {
    this.#isReady.resolve(undefined);
    const stopped = (): void =>
      this.#turn.reject(new Refused("The agent's run was stopped before the tool was called."));
    const timer = setTimeout(stopped, TURN_PATIENCE_MS);
    return this.#turn.promise.finally(() => clearTimeout(timer));
  }
}

interface Deferred<Value> {
  promise: Promise<Value>;
  resolve(value: Value): void;
  reject(error: Error): void;
}

function deferred<Value>(): Deferred<Value> {
  let settlers!: Omit<Deferred<Value>, "promise">;
  const promise = new Promise<Value>((resolve, reject) => {
    settlers = { resolve, reject };
  });
  return { promise, ...settlers };
}
