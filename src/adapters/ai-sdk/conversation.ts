import type { ModelMessage, ToolCallPart, ToolExecutionOptions, ToolResultPart } from "ai";
import type { Answer, Conversation } from "../../calls/conversation.js";

export function conversationOf({ toolCallId, messages }: Partial<ToolExecutionOptions>): Conversation {
  return { callId: toolCallId, answers: () => answersIn(Array.isArray(messages) ? messages : []) };
}

/** Nothing for an error or a denial, which is no result. */
export function valueOfOutput(output: ToolResultPart["output"] | undefined): unknown {
  return output?.type === "json" || output?.type === "text" || output?.type === "content"
    ? (output.value ?? null)
    : undefined;
}

/** Ids may be reused or empty, so a result belongs to the first call of the latest step that is still open under its id. */
function answersIn(messages: readonly ModelMessage[]): Answer[] {
  const answers: Answer[] = [];
  let open: ToolCallPart[] = [];
  let step = 0;
  for (const { role, content } of messages) {
    const parts = Array.isArray(content) ? content : [];
    const calls = parts.filter((part) => part.type === "tool-call");
    if (role === "assistant" && calls.length > 0) {
      open = calls;
      step++;
    }
    for (const part of parts) {
      if (part.type !== "tool-result") continue;
      const { toolCallId: callId, toolName: tool } = part;
      const index = open.findIndex((call) => call.toolCallId === callId && call.toolName === tool);
      const [call] = index < 0 ? [] : open.splice(index, 1);
      const output = valueOfOutput(part.output);
      if (output !== undefined) answers.push({ step, tool, callId, input: call?.input, output });
    }
  }
  return answers;
}
