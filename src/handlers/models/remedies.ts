/**
 * Endpoints of one protocol differ in what they demand, and neither an address nor a model's name tells which: an Azure
 * deployment or a gateway can have any. But each names its demand when it refuses a request, which costs no tokens.
 * So a refused request is mended as the refusal says, and sent again.
 */

interface WireMessage extends Record<string, unknown> {
  role: string;
  content?: unknown;
  tool_calls?: Record<string, unknown>[];
}

export interface WireRequest {
  headers: Headers;
  body: Record<string, unknown> & { messages: WireMessage[] };
}

export interface Remedy {
  /** Matches the body of the refusal. */
  refusal: RegExp;
  /** It takes something away, so the next call tries without it first. */
  isLastResort?: true;
  mend(request: WireRequest): void;
}

/** Where OpenAI-compatible endpoints put a model's reasoning, or its signature, on a message or a tool call. */
export const REASONING_FIELDS = ["extra_content", "reasoning_content", "reasoning_details", "reasoning"] as const;

/** OpenAI's reasoning models. Other servers ignore the newer name, and would then have no limit at all. */
export const NEWER_LIMIT: Remedy = {
  refusal: /unsupported parameter\W+max_tokens|max_tokens\W+is not supported|use\W+max_completion_tokens/i,
  mend({ body }) {
    body.max_completion_tokens = body.max_tokens;
    body.max_tokens = undefined;
  },
};

/** A refusal gets the first that matches it and has not been tried. Those that were chosen apply from last to first. */
export const REMEDIES: readonly Remedy[] = [
  NEWER_LIMIT,
  {
    // OpenAI's latest models take tools on this protocol only if they do not reason.
    refusal: /set reasoning_effort to \Wnone/,
    mend({ body }) {
      if (body.tools !== undefined) body.reasoning_effort = "none";
    },
  },
  {
    // Gemini, for a call that it did not make itself. Google documents this stand-in.
    refusal: /missing a \W?thought_signature/i,
    mend({ body }) {
      for (const [first] of body.messages.map((message) => message.tool_calls ?? [])) {
        if (first) first.extra_content ??= { google: { thought_signature: "skip_thought_signature_validator" } };
      }
    },
  },
  {
    // DeepSeek and Kimi, for an answer that came with no reasoning.
    refusal: /missing \W?reasoning_content|reasoning_content\W* (is missing|in the thinking mode must)/i,
    mend({ body }) {
      for (const message of body.messages) if (message.role === "assistant") message.reasoning_content ||= " ";
    },
  },
  {
    // Mistral.
    refusal: /unexpected role 'user' after role 'tool'/i,
    mend({ body }) {
      body.messages = body.messages.flatMap((message, position, all) =>
        message.role === "user" && all[position - 1]?.role === "tool"
          ? [{ role: "assistant", content: "I have the results." }, message]
          : [message],
      );
    },
  },
  {
    // Anthropic binds thinking to all that came before it, which a reminder, a change of role or compaction changes.
    refusal: /prefix_mismatch_behavior/,
    mend({ body, headers }) {
      body.thinking = { block_binding: { prefix_mismatch_behavior: "drop_block" } };
      headers.append("anthropic-beta", "thinking-binding-controls-2026-08-01");
    },
  },
  {
    // Reasoning that this endpoint cannot verify, or does not take back.
    refusal: /(invalid|corrupted)\W+(thought.)?signature|extra_content|reasoning_(content|details)|\Wreasoning\\?['"]/i,
    isLastResort: true,
    mend({ body }) {
      for (const message of body.messages) {
        for (const holder of [message, ...(message.tool_calls ?? [])]) {
          for (const field of REASONING_FIELDS) holder[field] = undefined;
        }
        if (Array.isArray(message.content))
          message.content = message.content.filter(({ type }: { type: string }) => !type.endsWith("thinking"));
      }
    },
  },
];
