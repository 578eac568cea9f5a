import type { Model } from "../handlers/models/configuration.js";
import { type ProviderModel, providerFailure, providerModelOf } from "../handlers/models/provider.js";
import { RumoError } from "../model/diagnostic.js";
import { isRecord } from "../model/facts.js";
import { parseJsonOrText } from "../model/json.js";
import { asData, asReminder } from "../plan-mode/marking.js";
import type { Conversation, Entry } from "./conversation.js";

type Prompt = Parameters<ProviderModel["doGenerate"]>[0]["prompt"];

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
  truncated: boolean;
}

function fromUser(text: string): Prompt {
  return [{ role: "user", content: [{ type: "text", text }] }];
}

function messagesOf(entry: Entry): Prompt {
  if (entry.role !== "assistant") return fromUser(entry.role === "note" ? asReminder([entry.text]) : entry.text);
  const said = entry.text === "" ? [] : [{ type: "text" as const, text: entry.text }];
  if (entry.calls.length === 0) return said.length === 0 ? [] : [{ role: "assistant", content: said }];
  const calls = entry.calls.map(({ id, name, input }) => ({
    type: "tool-call" as const,
    toolCallId: id,
    toolName: name,
    // Providers refuse a history in which an input is no object.
    input: isRecord(input) ? input : {},
  }));
  const results = entry.calls.map(({ id, name, result }) => ({
    type: "tool-result" as const,
    toolCallId: id,
    toolName: name,
    output: { type: result?.isError ? ("error-text" as const) : ("text" as const), value: asData(result?.json ?? "") },
  }));
  return [
    { role: "assistant", content: [...said, ...calls] },
    { role: "tool", content: results },
  ];
}

function promptOf({ system, conversation: { earlier, entries }, reminder }: TurnRequest): Prompt {
  return [
    { role: "system", content: system },
    ...(earlier.length === 0 ? [] : fromUser(`Earlier in this conversation:\n${asData(earlier.join("\n"))}`)),
    ...entries.flatMap(messagesOf),
    ...(reminder === undefined ? [] : fromUser(reminder)),
  ];
}

/** Exactly one call to the model. It runs no tool. */
export async function takeModelTurn(model: Model, request: TurnRequest): Promise<Turn> {
  const provider = await providerModelOf(model);
  const controller = new AbortController();
  const timeOut = (): void =>
    controller.abort(new DOMException(`Timed out after ${model.timeoutMs} ms`, "TimeoutError"));
  const timer = setTimeout(timeOut, model.timeoutMs);
  try {
    const { content, finishReason } = await provider.doGenerate({
      prompt: promptOf(request),
      tools: request.tools.map((tool) => ({ type: "function", ...tool })),
      maxOutputTokens: model.maxOutputTokens,
      abortSignal: controller.signal,
    });
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
    const calls = content.flatMap((part) =>
      part.type === "tool-call" ? [{ name: part.toolName, input: parseJsonOrText(part.input.trim() || "{}") }] : [],
    );
    return { text: text.trim(), calls, truncated: finishReason.unified === "length" };
  } catch (error) {
    throw new RumoError("unavailable", "MODEL_FAILED", providerFailure(model, error).message);
  } finally {
    clearTimeout(timer);
  }
}
