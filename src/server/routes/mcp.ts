import { z } from "zod";
import { anyObject, choice } from "../../operations/fields.js";
import { refusalOf } from "../auth/access.js";
import { requireOwnSite } from "../http/hosts.js";
import { answerMcp } from "../http/mcp-exchange.js";
import { type Call, route } from "../http/route.js";
import { linkTo } from "../service.js";

const mcpQuery = z.strictObject({
  planMode: choice(["true", "false"]).describe("Whether to offer plan mode's tools. Default `false`.").optional(),
});

export const mcp = route({
  operationId: "mcp",
  method: "post",
  path: "/v1/mcp",
  summary: "MCP over Streamable HTTP, with no sessions",
  description: "Its caller is always an agent. A `viewer` gets only the tools that call nothing.",
  access: "read",
  // Its tools withhold from every caller, with the same code as the screens.
  openToAgents: true,
  query: mcpQuery,
  body: z.unknown().describe("A JSON-RPC message."),
  answer: { "application/json": anyObject, "text/event-stream": z.string() },
  handle(call) {
    requireOwnSite(call.context.env.incoming.headers, call.service.publicUrl);
    return answerAgent(call);
  },
});

async function answerAgent(call: Call<unknown, z.output<typeof mcpQuery>>): Promise<Response> {
  const { service, caller, query } = call;
  const [{ createMcpServer }, { AGENT_TOOLS }, { PLAN_MODE_TOOLS }] = await Promise.all([
    import("../../mcp/server.js"),
    import("../../agent-tools/registry.js"),
    import("../../plan-mode/agent-tools.js"),
  ]);
  const mayAct = refusalOf(caller, "act") === undefined;
  // Only on request: an agent that enters plan mode cannot write until its user answers, who needs a way to.
  const offered = AGENT_TOOLS.filter((tool) => query.planMode === "true" || !PLAN_MODE_TOOLS.includes(tool));
  return answerMcp(call, () =>
    createMcpServer(service.context, {
      identity: { ...caller, agent: true },
      handoff: { url: ({ runId }) => linkTo(service, runId) },
      tools: offered.filter((tool) => mayAct || (tool.readOnly && tool.name !== "simulate")),
    }),
  );
}
