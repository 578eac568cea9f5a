import type { JSONValue } from "ai";
import { sha256 } from "../../model/digest.js";
import { isRecord } from "../../model/facts.js";
import { markLongNumbers, stringifyJson } from "../../model/json.js";
import type { Model } from "./configuration.js";
import { recordsIn } from "./exchange.js";
import type { Generated, ProviderPrompt } from "./provider.js";
import { REASONING_FIELDS } from "./remedies.js";

type Assistant = Extract<ProviderPrompt[number], { role: "assistant" }>;
type Options = Assistant["providerOptions"];

/** A tool call is only a place here: the conversation holds its name and input. */
type Part =
  | { type: "text" | "reasoning"; text: string; providerOptions?: Options }
  | { type: "tool-call"; toolCallId: string; providerOptions?: Options };

/**
 * An answer as its provider wants it back: with its reasoning, signatures and call ids, in their order. It is plain
 * JSON, to be stored with the conversation.
 */
export interface Original {
  /** Another family of models could not read it. */
  family: string;
  parts: readonly Part[];
  providerOptions?: Options;
}

export interface PastAnswer {
  text: string;
  calls: readonly { id: string; name: string; input: unknown }[];
  original?: Original | undefined;
}

/** Such as `gemini`, for `google/gemini-3-pro`. */
function familyOf({ provider, model }: Model): string {
  return `${provider} ${/[a-z]+/.exec(model.toLowerCase().replace(/^.*\//, ""))?.[0] ?? ""}`;
}

/** The SDK copies these options onto the message or the call that it sends. */
function reasoningOn(holder: Record<string, unknown> = {}): Options {
  const fields = REASONING_FIELDS.filter((field) => holder[field] != null);
  if (fields.length === 0) return undefined;
  const entries = fields.map((field) => [field, JSON.parse(JSON.stringify(holder[field])) as JSONValue]);
  return { openaiCompatible: Object.fromEntries(entries) };
}

/** `choice` is that of an OpenAI-compatible reply, of which the SDK keeps too little. */
export function originalOf(model: Model, content: Generated["content"], choice: Record<string, unknown>): Original {
  const message = isRecord(choice.message) ? choice.message : {};
  const calls = recordsIn(message.tool_calls).values();
  const parts = content.flatMap((part): Part[] => {
    if (part.type === "tool-call")
      return [{ type: part.type, toolCallId: part.toolCallId, providerOptions: reasoningOn(calls.next().value) }];
    if (part.type === "reasoning" && part.providerMetadata !== undefined)
      return [{ type: part.type, text: part.text, providerOptions: part.providerMetadata }];
    return part.type === "text" && part.text.trim() !== "" ? [{ type: part.type, text: part.text }] : [];
  });
  return { family: familyOf(model), parts, providerOptions: reasoningOn(message) };
}

/** An earlier answer as a message to `model`. `usedIds` holds the call ids of the messages before it, and gains its own. */
export function messageOf(model: Model, { text, calls, original }: PastAnswer, usedIds: Set<string>): Assistant {
  const plain: Omit<Original, "family"> = { parts: text === "" ? [] : [{ type: "text", text }] };
  const { parts, providerOptions } = original?.family === familyOf(model) ? original : plain;
  const unplaced = calls.slice(parts.filter(({ type }) => type === "tool-call").length);
  const places: Part[] = [...parts, ...unplaced.map(() => ({ type: "tool-call" as const, toolCallId: "" }))];
  const remaining = calls.values();
  const content = places.flatMap((part): Assistant["content"] => {
    if (part.type !== "tool-call") return [part];
    const { value: call } = remaining.next();
    if (call === undefined) return [];
    // Some endpoints give no id, or the same one each time. Mistral takes only nine letters and digits.
    const isUsable = part.toolCallId !== "" && !usedIds.has(part.toolCallId);
    const toolCallId = isUsable ? part.toolCallId : sha256(call.id).slice(0, 9);
    usedIds.add(toolCallId);
    return [{ ...part, toolCallId, toolName: call.name, input: inputFor(model, call.input) }];
  });
  return { role: "assistant", content, providerOptions };
}

function inputFor({ provider }: Model, input: unknown): unknown {
  // Providers refuse a history in which an input is no object.
  const json = stringifyJson(isRecord(input) ? input : {});
  return provider === "anthropic" ? JSON.parse(markLongNumbers(json)) : json;
}
