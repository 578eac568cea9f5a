import type { JSONValue, ModelMessage, ToolResultPart } from "ai";
import { isToolNotice } from "../../calls/notice.js";
import { messageOf } from "../../model/diagnostic.js";
import { invalidOption } from "../../operations/identity.js";
import type { AwaitedRun } from "../governor.js";
import { type PairedResult, resultsIn, valueOfOutput } from "./conversation.js";
import { RESUME, type ResumableTool } from "./govern.js";
import type { SdkExecution, SdkMessage } from "./types.js";

const MAY_GO_ON = ["AWAITING_CONFIRMATION", "RUNNING", "PAUSED"];

/**
 * For `stopWhen`: it ends the loop at a call that waits for approval, before the model speaks again.
 * @example await generateText({ model, tools, messages, stopWhen: [stepCountIs(5), awaitsApproval] });
 */
export function awaitsApproval({
  steps,
}: {
  steps: readonly { toolResults: readonly { output: unknown }[] }[];
}): boolean {
  const results = steps.at(-1)?.toolResults ?? [];
  return results.some(({ output }) => isToolNotice(output) && output.rumo === "AWAITING_CONFIRMATION");
}

/**
 * The same messages, in which each call that was left waiting has what became of it. It starts no call.
 * `execution` is for options of `govern` that are functions, and holds what they read, such as
 * `experimental_context` in AI SDK 6 and `context` in 7.
 * @example await generateText({ model, tools, messages: await catchUp(tools, messages) });
 */
export async function catchUp<Message extends SdkMessage>(
  tools: Readonly<Record<string, object>>,
  messages: readonly Message[],
  execution: Partial<Omit<SdkExecution, "toolCallId" | "messages">> = {},
): Promise<Message[]> {
  const updated = [...messages] as ModelMessage[];
  const answered = new Set<string>();
  for (const result of resultsIn(updated)) {
    const { index, part } = result;
    const notice = valueOfOutput(part.output);
    if (!isToolNotice(notice) || notice.runId === undefined) continue;
    if (!MAY_GO_ON.includes(notice.rumo)) continue;
    const resumes = { runId: notice.runId, isRepeat: answered.has(notice.runId) };
    answered.add(notice.runId);
    const before = { ...execution, toolCallId: part.toolCallId, messages: updated.slice(0, index) };
    const output = await outputNow(tools[part.toolName] as ResumableTool | undefined, result, before, resumes);
    const message = updated[index] as { content: unknown[] };
    const content = message.content.map((other) => (other === part ? { ...part, output } : other));
    updated[index] = { ...message, content } as ModelMessage;
  }
  return updated as Message[];
}

async function outputNow(
  tool: ResumableTool | undefined,
  { part: { toolName, toolCallId }, input }: PairedResult,
  execution: Partial<SdkExecution>,
  resumes: AwaitedRun,
): Promise<ToolResultPart["output"]> {
  const resume = tool?.[RESUME];
  if (resume === undefined) throw invalidOption("tools", `must come from rumo.govern, and hold "${toolName}"`);
  const ending = await resume(input, execution, resumes);
  if ("error" in ending) return { type: "error-text", value: messageOf(ending.error) };
  const output = ending.answer;
  if (tool?.toModelOutput !== undefined) return tool.toModelOutput({ toolCallId, input, output });
  return typeof output === "string"
    ? { type: "text", value: output }
    : { type: "json", value: JSON.parse(JSON.stringify(output ?? null)) as JSONValue };
}
