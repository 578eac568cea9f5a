import type { Failure, Usage } from "../../model/failure.js";
import { parseJsonOrText } from "../../model/json.js";
import type { Model } from "./configuration.js";
import { providerFailure } from "./errors.js";
import { generate, type ModelRequest } from "./provider.js";

const BYTES_PER_TOKEN = 4;

export interface Message {
  role: "user" | "assistant";
  text: string;
}

export interface Prompt {
  system?: string | undefined;
  messages: readonly Message[];
  /** Sent to an endpoint that takes one. That is a request: the caller must still check the answer. */
  schema?: Readonly<Record<string, unknown>> | undefined;
}

export interface CallLimits {
  /** For the prompt and the answer together. */
  tokensLeft?: number | undefined;
  maxOutputTokens?: number | undefined;
  signal: AbortSignal;
  /** Called just before the request leaves, with what to put on the record if no answer comes. */
  onSend?: (usage: Usage) => void;
}

/** With no `usage`, the prompt did not fit in `tokensLeft` and nothing was sent. */
export type Completion =
  { ok: true; text: string; truncated: boolean; usage: Usage } | { ok: false; failure: Failure; usage?: Usage };

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** Makes exactly one call. An answer that was filtered, refused or interrupted is a failure. */
export async function complete(model: Model, prompt: Prompt, limits: CallLimits): Promise<Completion> {
  const promptTokens = estimateTokens((prompt.system ?? "") + prompt.messages.map(({ text }) => text).join(""));
  const room = (limits.tokensLeft ?? Number.POSITIVE_INFINITY) - promptTokens;
  if (room < 1) {
    const message = `A prompt of about ${promptTokens} tokens does not fit in what is left of maxTokens`;
    return { ok: false, failure: { class: "BUSINESS_RULE", message, delivery: "unsent", transient: false } };
  }
  const maxOutputTokens = Math.min(room, model.maxOutputTokens, limits.maxOutputTokens ?? room);
  const unanswered: Usage = { modelCalls: 1 };
  try {
    const request = { ...requestOf(model, prompt), maxOutputTokens, abortSignal: limits.signal };
    const { text, tokens, truncated, failure } = await generate(model, request, () => limits.onSend?.(unanswered));
    const usage = usageOf(model, countOr(tokens.input, promptTokens), countOr(tokens.output, estimateTokens(text)));
    return failure === undefined ? { ok: true, text, truncated, usage } : { ok: false, failure, usage };
  } catch (error) {
    return { ok: false, failure: providerFailure(model, error), usage: unanswered };
  }
}

function requestOf(model: Model, { system, messages, schema }: Prompt): ModelRequest {
  const turns = messages.map(({ role, text }) => ({ role, content: [{ type: "text" as const, text }] }));
  const prompt = system === undefined ? turns : [{ role: "system" as const, content: system }, ...turns];
  if (schema === undefined || !model.structuredOutput) return { prompt };
  return { prompt, responseFormat: { type: "json", schema } };
}

function usageOf({ price }: Model, inputTokens: number, outputTokens: number): Usage {
  const usage = { modelCalls: 1, inputTokens, outputTokens };
  if (price === undefined) return usage;
  return { ...usage, cost: (inputTokens * price.input + outputTokens * price.output) / 1_000_000 };
}

/** An endpoint that reports nothing, or nonsense, must not make its calls free. */
function countOr(reported: number | undefined, estimate: number): number {
  return reported !== undefined && Number.isSafeInteger(reported) && reported > 0 ? reported : estimate;
}

/** The JSON that a whole answer is, bare or in one Markdown fence. Any other answer stays text. */
export function jsonOfAnswer(text: string): unknown {
  const answer = text.trim();
  const isFenced = answer.startsWith("```") && answer.endsWith("```") && answer.includes("\n");
  return parseJsonOrText(isFenced ? answer.slice(answer.indexOf("\n"), -3).trim() : answer);
}
