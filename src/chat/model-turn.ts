import type { Model } from "../handlers/models/configuration.js";
import { providerFailure } from "../handlers/models/errors.js";
import { messageOf, type Original } from "../handlers/models/original.js";
import { generate, type ProviderPrompt as Prompt } from "../handlers/models/provider.js";
import { RumoError } from "../model/diagnostic.js";
import { asData, asReminder } from "../plan-mode/marking.js";
import type { Conversation, Entry } from "./conversation.js";

export interface OfferedTool {
  name: string;
  description: string;
  inputSchema: Readonly<Record<string, unknown>>;
}

export interface TurnRequest {
  system: string;
  conversation: Conversation;
  /** Sent last, and never stored, so that it is always current. */
  reminder: string | undefined;
  tools: readonly OfferedTool[];
}

export interface Turn {
  text: string;
  calls: { name: string; input: unknown }[];
  original?: Original | undefined;
  truncated: boolean;
}

function fromUser(text: string): Prompt {
  return [{ role: "user", content: [{ type: "text", text }] }];
}

function messagesOf(model: Model, entry: Entry, usedIds: Set<string>): Prompt {
  if (entry.role !== "assistant") return fromUser(entry.role === "note" ? asReminder([entry.text]) : entry.text);
  if (entry.calls.length === 0) return entry.text === "" ? [] : [messageOf(model, entry, usedIds)];
  const message = messageOf(model, entry, usedIds);
  const results = message.content
    .filter((part) => part.type === "tool-call")
    .map(({ toolCallId, toolName }, position) => {
      const { isError, json = "" } = entry.calls[position]?.result ?? {};
      const output = { type: isError ? ("error-text" as const) : ("text" as const), value: asData(json) };
      return { type: "tool-result" as const, toolCallId, toolName, output };
    });
  return [message, { role: "tool", content: results }];
}

function promptOf(model: Model, { system, conversation: { earlier, entries }, reminder }: TurnRequest): Prompt {
  const usedIds = new Set<string>();
  return [
    { role: "system", content: system },
    ...(earlier.length === 0 ? [] : fromUser(`Earlier in this conversation:\n${asData(earlier.join("\n"))}`)),
    ...entries.flatMap((entry) => messagesOf(model, entry, usedIds)),
    ...(reminder === undefined ? [] : fromUser(reminder)),
  ];
}

/** Exactly one call to the model. It runs no tool, and rejects if the answer was filtered, refused or interrupted. */
export async function takeModelTurn(model: Model, request: TurnRequest): Promise<Turn> {
  const controller = new AbortController();
  const timeOut = (): void =>
    controller.abort(new DOMException(`Timed out after ${model.timeoutMs} ms`, "TimeoutError"));
  const timer = setTimeout(timeOut, model.timeoutMs);
  const { failure, ...turn } = await generate(model, {
    prompt: promptOf(model, request),
    tools: request.tools.map((tool) => ({ type: "function", ...tool })),
    maxOutputTokens: model.maxOutputTokens,
    abortSignal: controller.signal,
  })
    .catch((error: unknown) => {
      throw new RumoError("unavailable", "MODEL_FAILED", providerFailure(model, error).message);
    })
    .finally(() => clearTimeout(timer));
  if (failure !== undefined) throw new RumoError("unavailable", "MODEL_FAILED", `${failure.message}.`);
  return { ...turn, text: turn.text.trim() };
}
