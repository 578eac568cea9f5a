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
  /** The place of its message. */
  index: number;
  part: ToolResultPart;
  input: unknown;
}

/**
 * Ids may be reused or empty, so a result belongs to the first call of the latest step that is still open under its id.
 * Every write goes through its whole conversation here, so it makes no list for each message.
 */
function eachResult(
  messages: readonly ModelMessage[],
  visit: (part: ToolResultPart, input: unknown, step: number, index: number) => void,
): void {
  const calls: (ToolCallPart | undefined)[] = [];
  let [step, stepStart] = [0, 0];
  for (let index = 0; index < messages.length; index++) {
    const { role, content } = messages[index] as ModelMessage;
    if (!Array.isArray(content)) continue;
    const before = calls.length;
    if (role === "assistant") for (const part of content) if (part.type === "tool-call") calls.push(part);
    if (calls.length > before) [step, stepStart] = [step + 1, before];
    for (const part of content) {
      if (part.type !== "tool-result") continue;
      let at = stepStart;
      while (at < calls.length && !isAnsweredBy(calls[at], part)) at++;
      visit(part, calls[at]?.input, step, index);
      if (at < calls.length) calls[at] = undefined;
    }
  }
}

function isAnsweredBy(call: ToolCallPart | undefined, { toolCallId, toolName }: ToolResultPart): boolean {
  return call !== undefined && call.toolCallId === toolCallId && call.toolName === toolName;
}

export function resultsIn(messages: readonly ModelMessage[]): PairedResult[] {
  const results: PairedResult[] = [];
  eachResult(messages, (part, input, _step, index) => results.push({ index, part, input }));
  return results;
}

function answersIn(messages: readonly ModelMessage[]): Answer[] {
  const answers: Answer[] = [];
  eachResult(messages, (part, input, step) => {
    const output = valueOfOutput(part.output);
    if (output !== undefined) answers.push({ step, tool: part.toolName, callId: part.toolCallId, input, output });
  });
  return answers;
}
