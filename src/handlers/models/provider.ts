import type { LanguageModel } from "ai";
import { isRecord } from "../../model/facts.js";
import { parseJsonOrText, unmarkNumbers } from "../../model/json.js";
import type { Model } from "./configuration.js";
import { type Ending, endingOf } from "./ending.js";
import { fetchFor, recordsIn } from "./exchange.js";
import { type Original, originalOf } from "./original.js";

type ProviderModel = Extract<LanguageModel, { specificationVersion: "v3" }>;
type CallOptions = Parameters<ProviderModel["doGenerate"]>[0];
export type ProviderPrompt = CallOptions["prompt"];
export type Generated = Awaited<ReturnType<ProviderModel["doGenerate"]>>;

export type ModelRequest = Pick<CallOptions, "prompt" | "tools" | "responseFormat" | "maxOutputTokens" | "abortSignal">;

export interface Answer extends Ending {
  text: string;
  calls: { name: string; input: unknown }[];
  original: Original;
  /** As the endpoint reports them, if it does. */
  tokens: { input: number | undefined; output: number | undefined };
}

/** The key of the OpenAI-compatible provider's options. */
const COMPATIBLE = "compatible";

async function providerModelOf(model: Model): Promise<ProviderModel> {
  // The address and the key are always given, so that neither provider looks in the process's environment.
  const settings = { baseURL: model.url, apiKey: model.apiKey, fetch: fetchFor(model) };
  if (model.provider === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return createAnthropic(settings)(model.model);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ ...settings, name: COMPATIBLE, supportsStructuredOutputs: true })(model.model);
}

/**
 * Gets one answer. It goes to the SDK's provider directly, which neither retries nor prints warnings.
 * `providerFailure` classifies what it throws.
 */
export async function generate(model: Model, request: ModelRequest, onSend?: () => void): Promise<Answer> {
  const provider = await providerModelOf(model);
  onSend?.();
  const { content, finishReason, usage, response } = await provider.doGenerate({
    ...request,
    // Strict mode refuses any schema with an optional property.
    providerOptions: { [COMPATIBLE]: { strictJsonSchema: false } },
  });
  const [choice = {}] = recordsIn(isRecord(response?.body) ? response.body.choices : []);
  return {
    ...endingOf(model, finishReason.raw ?? "", choice),
    text: withoutThinking(unmarkNumbers(content.map((part) => (part.type === "text" ? part.text : "")).join(""))),
    calls: content.flatMap((part) =>
      part.type === "tool-call" ? [{ name: part.toolName, input: inputOf(part.input) }] : [],
    ),
    original: originalOf(model, content, choice),
    tokens: tokensOf(usage),
  };
}

function inputOf(json: string): unknown {
  return parseJsonOrText(unmarkNumbers(json).trim() || "{}") ?? {};
}

/** Some local servers leave a model's reasoning at the start of its answer. If it never ends, there is no answer. */
function withoutThinking(text: string): string {
  return text.replace(/^\s*<(think|thought)>.*?(<\/\1>\s*|$)/s, "");
}

/** Gemini and xAI count reasoning in the total alone, and charge it as output. */
function tokensOf({
  inputTokens: { total: input },
  outputTokens: { total: output },
  raw,
}: Generated["usage"]): Answer["tokens"] {
  const total = raw?.total_tokens;
  return { input, output: input && typeof total === "number" ? Math.max(output ?? 0, total - input) : output };
}
