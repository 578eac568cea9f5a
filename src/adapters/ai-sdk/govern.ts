import type { JSONValue, Tool, ToolExecutionOptions, ToolSet } from "ai";
import type { Caller } from "../../calls/call.js";
import { isToolNotice, type ToolNotice } from "../../calls/notice.js";
import { type CallContext, callTool, governTools, resultOf } from "../../calls/tool-call.js";
import type { ToolSettings } from "../../calls/tool-settings.js";
import { isRecord } from "../../model/facts.js";
import type { HandlerContext } from "../../model/handler.js";
import type { Principal } from "../../model/principal.js";
import type { Confirmation, Run } from "../../model/run.js";
import { callback, factValues, scope } from "../../operations/fields.js";
import {
  agentFields,
  type Identity,
  identityFields,
  invalidOption,
  nameOption,
  principalOf,
} from "../../operations/identity.js";
import { checkedOptions } from "../../operations/methods.js";
import { contextFields, type RunOptions } from "../../runs/options.js";
import { conversationOf, valueOfOutput } from "./conversation.js";
import { describeTool } from "./describe-tool.js";
import { requireUnrounded } from "./rounded-numbers.js";

/** `repeatOf` is for a program that calls `execute` itself, with no messages. */
type CallOptions = Partial<ToolExecutionOptions> & { repeatOf?: string };

export type Governed<Tools> = {
  [Name in keyof Tools]: Tools[Name] extends Tool<infer Input, infer Output>
    ? { execute(input: Input, options?: CallOptions): Promise<Output | ToolNotice> } & Tool<Input, Output | ToolNotice>
    : never;
};

/** The second argument of a tool's `execute`. It has `rumo` whenever the tool is governed. */
export interface GovernedExecution extends ToolExecutionOptions {
  rumo?: Pick<HandlerContext, "runId" | "idempotencyKey" | "principal">;
}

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

const APPROVER = { user: identityFields.user, roles: identityFields.roles };
const OPTIONS = {
  ...agentFields,
  ...contextFields,
  tools: factValues.optional(),
  onConfirm: callback().optional(),
  scope: scope.optional(),
};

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
    const execute = async (input: unknown, asked?: CallOptions): Promise<unknown> => {
      const call = asked ?? {};
      requireUnrounded(input);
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
    // Any other key, such as `approved: false`, must not pass for an approval.
    return { approves: true, by: checkedOptions("The answer of onConfirm", answer, APPROVER) };
  };
}

/** The same tool to the model, with another `execute`. */
function withExecute(tool: Tool, execute: (input: unknown, call: CallOptions) => unknown): Tool {
  const { outputSchema: _, toModelOutput, ...rest } = tool;
  const wrapped = { ...rest, execute } as Tool;
  if (toModelOutput === undefined) return wrapped;
  wrapped.toModelOutput = async (call) => {
    if (!isToolNotice(call.output)) return toModelOutput(call);
    // The tool's own view may hide part of a result, so it applies to the result in a notice too.
    const { result, ...notice } = call.output;
    const shown = result === undefined ? undefined : await toModelOutput({ ...call, output: result });
    const value = shown?.type === "content" ? shown.value.filter((part) => part.type === "text") : valueOfOutput(shown);
    return {
      type: "json",
      value: { ...notice, ...(value !== undefined && { result: value }) } as unknown as JSONValue,
    };
  };
  return wrapped;
}
