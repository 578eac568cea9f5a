import { RumoError } from "../../model/diagnostic.js";
import type { Usage } from "../../model/failure.js";
import { complete, type Prompt } from "./complete.js";
import type { Model } from "./configuration.js";

/** What may still be spent on models. */
export interface Allowance {
  calls: number;
  tokens?: number | undefined;
}

/** Makes the model calls of one piece of work, within an allowance, and adds up what they use. */
export class Meter {
  readonly usage: Usage = {};
  readonly #allowance: Allowance;
  readonly #signal: AbortSignal | undefined;

  constructor(allowance: Allowance, signal?: AbortSignal) {
    this.#allowance = allowance;
    this.#signal = signal;
  }

  get left(): Allowance {
    const { calls, tokens } = this.#allowance;
    const { modelCalls = 0, inputTokens = 0, outputTokens = 0 } = this.usage;
    return {
      calls: calls - modelCalls,
      tokens: tokens === undefined ? undefined : tokens - inputTokens - outputTokens,
    };
  }

  /** For a call that was made some other way. */
  add(usage: Usage | undefined): void {
    for (const key of ["modelCalls", "inputTokens", "outputTokens", "cost"] as const) {
      if (usage?.[key] !== undefined) this.usage[key] = (this.usage[key] ?? 0) + usage[key];
    }
  }

  /** Rejects with the code `LLM_LIMIT` or `MODEL_FAILED`. */
  async call(model: Model, prompt: Prompt): Promise<{ text: string; truncated: boolean }> {
    const { calls, tokens } = this.left;
    if (calls < 1) throw new RumoError("noPlan", "LLM_LIMIT", "No model call is left of maxLLMCalls.");
    if (this.#signal?.aborted) throw new RumoError("unavailable", "MODEL_FAILED", "The answer is no longer wanted.");

    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const timeOut = (): void =>
      controller.abort(new DOMException(`Timed out after ${model.timeoutMs} ms`, "TimeoutError"));
    const timer = setTimeout(timeOut, model.timeoutMs);
    this.#signal?.addEventListener("abort", abort);
    try {
      const completion = await complete(model, prompt, { tokensLeft: tokens, signal: controller.signal });
      this.add(completion.usage);
      if (completion.ok) return completion;
      const { message } = completion.failure;
      if (completion.usage === undefined) throw new RumoError("noPlan", "LLM_LIMIT", `${message}.`);
      throw new RumoError("unavailable", "MODEL_FAILED", message);
    } finally {
      clearTimeout(timer);
      this.#signal?.removeEventListener("abort", abort);
    }
  }
}
