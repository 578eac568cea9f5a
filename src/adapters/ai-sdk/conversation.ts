import type { ModelMessage, ToolCallPart, ToolResultPart } from "ai";
import type { Answer, Conversation } from "../../calls/conversation.js";
import type { SdkExecution } from "./types.js";

export function conversationOf({ toolCallId, messages }: Partial<SdkExecution>): Conversation {
  return { callId: toolCallId, answers: () => answersIn(Array.isArray(messages) ? (messages as ModelMessage[]) : []) };
}

/** Nothing for an error or a denial, which is no result. */
export function valueOfOutput(output: ToolResultPart["output"] | undefined): unknown {
  return output?.type === "json" || output?.type === "text" || output?.type === "content"
    ? (output.value ?? null)
    : undefined;
}

/** A result in the messages, with the call that it answers. */
export interface PairedResult {
  step: number;
  /** The place of its message. */
  index: number;
  part: ToolResultPart;
  input: unknown;
}

/** Ids may be reused or empty, so a result belongs to the first call of the latest step that is still open under its id. */
export function resultsIn(messages: readonly ModelMessage[]): PairedResult[] {
  const results: PairedResult[] = [];
  let open: ToolCallPart[] = [];
  let step = 0;
  for (const [index, { role, content }] of messages.entries()) {
    const parts = Array.isArray(content) ? content : [];
    const calls = parts.filter((part) => part.type === "tool-call");
    if (role === "assistant" && calls.length > 0) {
      open = calls;
      step++;
    }
    for (const part of parts) {
      if (part.type !== "tool-result") continue;
      const at = open.findIndex((call) => call.toolCallId === part.toolCallId && call.toolName === part.toolName);
      const [call] = at < 0 ? [] : open.splice(at, 1);
      results.push({ step, index, part, input: call?.input });
    }
  }
  return results;
}

function answersIn(messages: readonly ModelMessage[]): Answer[] {
  return resultsIn(messages).flatMap(({ step, part, input }) => {
    const output = valueOfOutput(part.output);
    return output === undefined ? [] : { step, tool: part.toolName, callId: part.toolCallId, input, output };
  });
}
