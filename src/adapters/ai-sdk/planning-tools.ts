import { answerOf } from "../../agent-tools/answer.js";
import { AGENT_TOOLS } from "../../agent-tools/registry.js";
import type { AgentTool } from "../../calls/agent-tool.js";
import type { Context } from "../../operations/context.js";
import { scope } from "../../operations/fields.js";
import { type Identity, identityFields, principalOf } from "../../operations/identity.js";
import { checkedOptions } from "../../operations/methods.js";
import { requireUnrounded } from "../rounded-numbers.js";
import { conversationOf } from "./conversation.js";
import type { SdkExecution } from "./types.js";

export interface PlanningToolsOptions extends Omit<Identity, "agent"> {
  /** The conversation's id. Identical runs of two conversations are then never taken for one. */
  scope?: string;
}

/** A tool to AI SDK 6 and 7 alike. */
export interface PlanningTool {
  description: string;
  inputSchema: AgentTool["input"];
  execute(input: unknown, options: Partial<SdkExecution>): Promise<object>;
}

const OPTIONS = { ...identityFields, scope: scope.optional() };

/** The agent's tools in the AI SDK's shape, as `rumo_<name>`. The SDK takes zod schemas as they are, so it is not loaded. */
export function planningTools(context: Context, given?: PlanningToolsOptions): Record<string, PlanningTool> {
  const options = checkedOptions("planningTools", given, OPTIONS);
  const use = { context, principal: principalOf(options), scope: options.scope, handoff: {} };
  const adapt = (tool: AgentTool): PlanningTool => ({
    description: tool.description,
    inputSchema: tool.input,
    async execute(input, call) {
      requireUnrounded(input);
      return (await answerOf(tool, input, { ...use, conversation: conversationOf(call), signal: call.abortSignal }))
        .body;
    },
  });
  return Object.fromEntries(AGENT_TOOLS.map((tool) => [`rumo_${tool.name.replace(/^rumo_/, "")}`, adapt(tool)]));
}
