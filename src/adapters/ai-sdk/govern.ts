import type { JSONValue, Tool, ToolExecutionOptions, ToolSet } from "ai";
import type { Caller } from "../../calls/call.js";
import { isToolNotice, type ToolNotice } from "../../calls/notice.js";
import { type CallContext, callTool, governTools, resultOf } from "../../calls/tool-call.js";
import type { ToolSettings } from "../../calls/tool-settings.js";
import { isRecord } from "../../model/facts.js";
import type { Principal } from "../../model/principal.js";
import type { Confirmation, Run } from "../../model/run.js";
import { callback, factValues, scope } from "../../operations/fields.js";
import { agentFields, type Identity, invalidOption, nameOption, principalOf } from "../../operations/identity.js";
import { checkedOptions } from "../../operations/methods.js";
import { contextFields, type RunOptions } from "../../runs/options.js";
import { conversationOf, valueOfOutput } from "./conversation.js";
import { describeTool } from "./describe-tool.js";

export type Governed<Tools> = {
  [Name in keyof Tools]: Tools[Name] extends Tool<infer Input, infer Output> ? Tool<Input, Output | ToolNotice> : never;
};

export interface ConfirmRequest {
  tool: string;
  input: unknown;
  runId: string;
  confirmation: Confirmation;
}

/** `true` approves as the user, and a person approves as themselves. `false` rejects. Nothing leaves the call waiting. */
export type ConfirmAnswer = boolean | { user: string; roles?: readonly string[] } | undefined;

export interface GovernOptions<Name extends string = string>
  extends Omit<Identity, "agent">,
    Pick<RunOptions, "context"> {
  /** By tool. A tool with no `effect` is a write. */
  tools?: { [Key in Name]?: ToolSettings };
  /** Asks a person while the call waits. Without it, the model is told that someone must approve. */
  onConfirm?: (request: ConfirmRequest) => ConfirmAnswer | Promise<ConfirmAnswer>;
  /** The conversation's id. Identical writes of two conversations are then never taken for one. */
  scope?: string;
}

const OPTIONS = {
  ...agentFields,
  ...contextFields,
  tools: factValues.optional(),
  onConfirm: callback().optional(),
  scope: scope.optional(),
};

/** `repeatOf` is for a program that calls `execute` itself, with no messages. */
type CallOptions = Partial<ToolExecutionOptions> & { repeatOf?: string };

export function govern<Tools extends ToolSet>(
  context: CallContext,
  tools: Tools,
  given?: GovernOptions,
): Governed<Tools> {
  const options = checkedOptions("govern", given, OPTIONS);
  if (!isRecord(tools)) throw invalidOption("tools", "must be an object of AI SDK tools by name");
  const settings = new Map(Object.entries(options.tools ?? {}));
  const stray = [...settings.keys()].find((name) => !Object.hasOwn(tools, name));
  if (stray !== undefined) throw invalidOption("tools", `has settings for "${stray}", which is not one of the tools`);
  const principal = principalOf({ ...options, agent: true });
  const entries = Object.entries(tools).map(([name, tool]) => [name, tool, settings.get(name) ?? {}] as const);
  const owner = options.user === undefined && options.tenant === undefined ? undefined : principal;
  governTools(
    context,
    entries.map((entry) => describeTool(...entry)),
    owner,
  );

  const governed = entries.map(([name, tool, own]) => {
    const execute = async (input: unknown, call: CallOptions = {}): Promise<unknown> => {
      const outputOf = (run: Run): Promise<unknown> =>
        shownAs(tool, { toolCallId: call.toolCallId ?? "", input, output: resultOf(run) });
      return callTool(context, describeTool(name, tool, own, call), input, {
        principal,
        scope: options.scope,
        context: options.context,
        conversation: { ...conversationOf(call), outputOf },
        repeatOf: call.repeatOf === undefined ? undefined : nameOption("repeatOf", call.repeatOf),
        signal: call.abortSignal,
        ask: askerOf(options, principal, { tool: name, input }),
      });
    };
    return [name, withExecute(tool, execute)];
  });
  return Object.fromEntries(governed);
}

async function shownAs(
  { toModelOutput }: Tool,
  call: { toolCallId: string; input: unknown; output: unknown },
): Promise<unknown> {
  return toModelOutput === undefined ? call.output : valueOfOutput(await toModelOutput(call));
}

function askerOf(
  { onConfirm }: GovernOptions,
  { user, roles }: Principal,
  call: { tool: string; input: unknown },
): Caller["ask"] {
  if (onConfirm === undefined) return undefined;
  return async ({ runId, confirmation }) => {
    const answer = await onConfirm({ ...call, runId, confirmation });
    if (typeof answer === "boolean") return { approves: answer, by: { user, roles } };
    if (!isRecord(answer) || typeof answer.user !== "string") return undefined;
    return { approves: true, by: checkedOptions("onConfirm", { user: answer.user, roles: answer.roles }, agentFields) };
  };
}

/** The same tool to the model, with another `execute`. Its own view of a result is not asked about a notice. */
function withExecute(tool: Tool, execute: (input: unknown, call: CallOptions) => unknown): Tool {
  const { outputSchema: _, toModelOutput, ...rest } = tool;
  const wrapped = { ...rest, execute } as Tool;
  if (toModelOutput !== undefined) {
    wrapped.toModelOutput = (call) =>
      isToolNotice(call.output) ? { type: "json", value: call.output as unknown as JSONValue } : toModelOutput(call);
  }
  return wrapped;
}
