import type { Failure, Usage } from "../../model/failure.js";
import { parseJsonOrText } from "../../model/json.js";
import type { Model } from "./configuration.js";
import { COMPATIBLE, type ProviderModel, providerFailure, providerModelOf, usageOf } from "./provider.js";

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

/** Makes exactly one call. It goes to the provider directly, which neither retries nor prints warnings. */
export async function complete(model: Model, prompt: Prompt, limits: CallLimits): Promise<Completion> {
  const promptTokens = estimateTokens((prompt.system ?? "") + prompt.messages.map(({ text }) => text).join(""));
  const room = (limits.tokensLeft ?? Number.POSITIVE_INFINITY) - promptTokens;
  if (room < 1) {
    const message = `A prompt of about ${promptTokens} tokens does not fit in what is left of maxTokens`;
    return { ok: false, failure: { class: "BUSINESS_RULE", message, delivery: "unsent", transient: false } };
  }
  const maxOutputTokens = Math.min(room, model.maxOutputTokens, limits.maxOutputTokens ?? room);
  const provider = await providerModelOf(model);
  const unanswered: Usage = { modelCalls: 1 };
  limits.onSend?.(unanswered);
  try {
    const request = { ...requestOf(model, prompt), maxOutputTokens, abortSignal: limits.signal };
    const { content, usage, finishReason } = await provider.doGenerate(request);
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
    const inputTokens = countOr(usage.inputTokens.total, promptTokens);
    const outputTokens = countOr(usage.outputTokens.total, estimateTokens(text));
    const truncated = finishReason.unified === "length";
    return { ok: true, text: withoutThinking(text), truncated, usage: usageOf(model, inputTokens, outputTokens) };
  } catch (error) {
    return { ok: false, failure: providerFailure(model, error), usage: unanswered };
  }
}

function requestOf(model: Model, { system, messages, schema }: Prompt): Parameters<ProviderModel["doGenerate"]>[0] {
  const turns = messages.map(({ role, text }) => ({ role, content: [{ type: "text" as const, text }] }));
  const prompt = system === undefined ? turns : [{ role: "system" as const, content: system }, ...turns];
  if (schema === undefined || !model.structuredOutput) return { prompt };
  // Strict mode refuses any schema with an optional property.
  const providerOptions = { [COMPATIBLE]: { strictJsonSchema: false } };
  return { prompt, responseFormat: { type: "json", schema }, providerOptions };
}

/** An endpoint that reports nothing, or nonsense, must not make its calls free. */
function countOr(reported: number | undefined, estimate: number): number {
  return reported !== undefined && Number.isSafeInteger(reported) && reported > 0 ? reported : estimate;
}

/** Some local servers leave a model's reasoning at the start of its answer. */
function withoutThinking(text: string): string {
  const end = text.trimStart().startsWith("<think>") ? text.indexOf("</think>") : -1;
  return end < 0 ? text : text.slice(end + "</think>".length).trimStart();
}

/** The JSON that a whole answer is, bare or in one Markdown fence. Any other answer stays text. */
export function jsonOfAnswer(text: string): unknown {
  const answer = text.trim();
  const isFenced = answer.startsWith("```") && answer.endsWith("```") && answer.includes("\n");
  return parseJsonOrText(isFenced ? answer.slice(answer.indexOf("\n"), -3).trim() : answer);
}
