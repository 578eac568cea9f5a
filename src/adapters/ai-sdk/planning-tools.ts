import type { Tool, ToolSet } from "ai";
import { AGENT_TOOLS } from "../../agent-tools/registry.js";
import { type AgentTool, answerOf } from "../../agent-tools/tool.js";
import { principalOf } from "../../operations/checks.js";
import type { Workspace } from "../../operations/context.js";
import type { Identity } from "../../operations/options.js";

export type PlanningToolsOptions = Omit<Identity, "agent">;

/** The agent's tools in the AI SDK's shape, as `rumo_<name>`. The SDK takes zod schemas as they are, so it is not loaded. */
export function planningTools(
  workspace: Workspace,
  options: PlanningToolsOptions,
  tools: readonly AgentTool[] = AGENT_TOOLS,
): ToolSet {
  const principal = principalOf(options);
  const adapt = (tool: AgentTool): Tool => ({
    description: tool.description,
    inputSchema: tool.input,
    async execute(input, { toolCallId, abortSignal }) {
      const context = { workspace, principal, handoff: {}, callId: toolCallId, signal: abortSignal };
      return (await answerOf(tool, input, context)).body;
    },
  });
  return Object.fromEntries(tools.map((tool) => [`rumo_${tool.name}`, adapt(tool)]));
}
