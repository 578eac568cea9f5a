import type { FunctionTool, RunContext, RunToolApprovalItem, Tool, ToolInputParameters } from "@openai/agents";
import { RumoError } from "../../model/diagnostic.js";
import { isRecord } from "../../model/facts.js";
import { invalidOption } from "../../operations/identity.js";
import type { Governing } from "../governor.js";
import type { GovernOptions } from "../options.js";
import { describeTool } from "./describe-tool.js";
import { governedTool } from "./governed-tool.js";
import { PausedCalls, type RunNotice } from "./paused-calls.js";
import { followRuns } from "./runs.js";

export type { GovernedDetails } from "./describe-tool.js";

/** A context that has no type may be read freely, as the SDK's `providerData` is. */
type Readable<Context> = unknown extends Context ? NonNullable<FunctionTool["providerData"]> : Context;

/**
 * The same function tools, with each call under policy, confirmation and the journal. A call that waits for approval
 * interrupts the run.
 * @example new Agent({ name, tools: govern<Chat>(rumo, [transfer], { user: ({ context }) => context.user }) });
 */
export function govern<Context = unknown>(
  rumo: Governing,
  tools: readonly Tool<Context>[],
  options?: GovernOptions<string, RunContext<Readable<NoInfer<Context>>>>,
): FunctionTool<Context, ToolInputParameters>[] {
  if (!Array.isArray(tools)) throw invalidOption("tools", "must be a list of OpenAI Agents tools");
  const functions = tools.map(asFunctionTool);
  const described = functions.map((tool) => describeTool(tool));
  const governor = rumo.governor(described, options as GovernOptions<string, RunContext>);
  followRuns();
  const offered = functions.filter(({ name }) => !governor.settingsOf(name).hidden);
  return offered.map((tool) => governedTool(governor, tool) as FunctionTool<Context, ToolInputParameters>);
}

/**
 * What an interruption waits for: the run, its fingerprint and the roles that must approve. Nothing if it is not Rumo's.
 * @example const notice = noticeOf(result, result.interruptions[0]);
 */
export function noticeOf(
  { runContext }: { runContext: RunContext<unknown> },
  { rawItem }: RunToolApprovalItem,
): RunNotice | undefined {
  if (rawItem.type !== "function_call") return undefined;
  return new PausedCalls(runContext, rawItem.name).all.find(({ callId }) => callId === rawItem.callId)?.awaits?.notice;
}

function asFunctionTool(tool: unknown): FunctionTool {
  const refuse = (problem: string): never => {
    const which = isRecord(tool) && typeof tool.name === "string" ? `"${tool.name}"` : "One of the tools";
    throw new RumoError("invalid", "INVALID_OPTION", `${which} ${problem}`);
  };
  // One that runs at the provider, or drives a computer or a shell, would pass for governed and not be.
  if (!isRecord(tool) || tool.type !== "function" || typeof tool.invoke !== "function")
    return refuse("is not a function tool, so Rumo cannot govern it. Leave it out.");
  // An agent returns when it is interrupted, which would pass for the end of its work.
  if (typeof tool.on === "function") return refuse("is an agent. Leave it out, and govern that agent's own tools.");
  // The SDK drops `isError` from their results, so a failed write would pass for a success.
  if (String(tool.customDataExtractor).includes("getMcpCustomDataContext"))
    return refuse("is an MCP server's, whose errors the SDK hides from Rumo. Put that server behind `rumo gateway`.");
  return tool as FunctionTool;
}
