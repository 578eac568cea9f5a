import type { LanguageModel } from "ai";
import { isRecord } from "../../model/facts.js";
import type { Failure, Usage } from "../../model/failure.js";
import { describeThrown, errorStatusOf, networkClassOf, statusFailure } from "../classify.js";
import { retryAfterMs } from "../http/headers.js";
import type { Model } from "./configuration.js";

export type ProviderModel = Extract<LanguageModel, { specificationVersion: "v3" }>;

/** The key of the OpenAI-compatible provider's options. */
export const COMPATIBLE = "compatible";

/** A redirect would carry the key and the prompt to an address that nobody configured. */
const fetchInPlace: typeof fetch = (input, init) => fetch(input, { ...init, redirect: "manual" });

/** The AI SDK's model for this configuration. With `generateText`, set `maxRetries: 0`, or calls go uncounted. */
export async function providerModelOf({ provider, model, url, apiKey }: Model): Promise<ProviderModel> {
  // The address and the key are always given, so that neither provider looks in the process's environment.
  const settings = { baseURL: url, apiKey, fetch: fetchInPlace };
  if (provider === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return createAnthropic(settings)(model);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ ...settings, name: COMPATIBLE, supportsStructuredOutputs: true })(model);
}

export function usageOf({ price }: Model, inputTokens: number, outputTokens: number): Usage {
  const usage = { modelCalls: 1, inputTokens, outputTokens };
  if (price === undefined) return usage;
  return { ...usage, cost: (inputTokens * price.input + outputTokens * price.output) / 1_000_000 };
}

/** Classifies what a provider threw. The message holds no key. */
export function providerFailure(model: Model, error: unknown): Failure {
  const status = errorStatusOf(error);
  const cause = model.scrub(describeThrown(error));
  if (status !== undefined) {
    const failure = statusFailure(status, `The model "${model.id}" answered HTTP ${status}: ${cause}`);
    const headers = isRecord(error) && isRecord(error.responseHeaders) ? error.responseHeaders : {};
    return { ...failure, retryAfterMs: retryAfterMs(headers as Record<string, string>) };
  }
  const networkClass = networkClassOf(error);
  const message = `The model "${model.id}" gave no usable answer: ${cause}`;
  return { class: networkClass ?? "SYSTEM_ERROR", message, delivery: "unknown", transient: networkClass !== undefined };
}
