import type { JSONValue, Tool } from "ai";
import type { Caller } from "../../calls/call.js";
import { isToolNotice } from "../../calls/notice.js";
import type { CallContext } from "../../calls/tool-call.js";
import { isRecord } from "../../model/facts.js";
import { invalidOption } from "../../operations/identity.js";
import { type AwaitedRun, createGovernor, type Ending, type FrameworkCall } from "../governor.js";
import type { GovernOptions } from "../options.js";
import { requireUnrounded } from "../rounded-numbers.js";
import { conversationOf, valueOfOutput } from "./conversation.js";
import { describeTool } from "./describe-tool.js";
import type { ExecutionOf, Governed, SdkExecution, SdkTools } from "./types.js";

/** The mark of a governed tool, so that `catchUp` can never call one that is not. */
export const RESUME = Symbol("rumo.resume");

type Execution = Partial<SdkExecution> & Pick<Caller, "repeatOf">;
type Resume = (input: unknown, execution: Execution, run: AwaitedRun) => Promise<Ending>;
export type ResumableTool = Tool & { [RESUME]?: Resume };

export function govern<Tools extends SdkTools>(
  context: CallContext,
  tools: Tools,
  options?: GovernOptions<string, ExecutionOf<Tools[keyof Tools]>>,
): Governed<Tools> {
  if (!isRecord(tools)) throw invalidOption("tools", "must be an object of AI SDK tools by name");
  const entries = Object.entries(tools) as [string, Tool][];
  const described = entries.map(([name, tool]) => describeTool(name, tool));
  const governor = createGovernor(context, described, options as GovernOptions<string, Execution>);

  const offered = entries.filter(([name]) => !governor.settingsOf(name).hidden);
  const governed = offered.map(([name, tool]) => {
    const execute = async (input: unknown, given?: Execution): Promise<unknown> => {
      const execution = given ?? {};
      requireUnrounded(input);
      return governor.call(describeTool(name, tool, execution), input, callOf(tool, input, execution));
    };
    const resume: Resume = (input, execution, run) =>
      governor.resume(describeTool(name, tool, execution), input, callOf(tool, input, execution), run);
    return [name, { ...withExecute(tool, execute), [RESUME]: resume }];
  });
  return Object.fromEntries(governed);
}

function callOf({ toModelOutput }: Tool, input: unknown, execution: Execution): FrameworkCall<Execution> {
  const { toolCallId = "", repeatOf, abortSignal: signal } = execution;
  const shownAs = async (output: unknown): Promise<unknown> =>
    toModelOutput === undefined ? output : valueOfOutput(await toModelOutput({ toolCallId, input, output }));
  const conversation = Array.isArray(execution.messages) ? { ...conversationOf(execution), shownAs } : undefined;
  return { config: execution, conversation, repeatOf, signal };
}

/** The same tool to the model, with another `execute`. */
function withExecute(tool: Tool, execute: (input: unknown, execution: Execution) => unknown): Tool {
  const { outputSchema: _, toModelOutput, ...rest } = tool;
  const wrapped = { ...rest, execute } as Tool;
  if (toModelOutput === undefined) return wrapped;
  wrapped.toModelOutput = async (made) => {
    if (!isToolNotice(made.output)) return toModelOutput(made);
    // The tool's own view may hide part of a result, so it applies to the result in a notice too.
    const { result, ...notice } = made.output;
    const shown = result === undefined ? undefined : await toModelOutput({ ...made, output: result });
    const value = shown?.type === "content" ? shown.value.filter((part) => part.type === "text") : valueOfOutput(shown);
    return {
      type: "json",
      value: { ...notice, ...(value !== undefined && { result: value }) } as unknown as JSONValue,
    };
  };
  return wrapped;
}
