import { z } from "zod";
import { forSdk } from "../../handlers/mcp/long-numbers.js";
import { anyObject, choice } from "../../operations/fields.js";
import { refusalOf } from "../auth/access.js";
import { requireOwnSite } from "../http/hosts.js";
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
    return answerMcp(call);
  },
});

/** A server is made for each request, so that nothing of one caller's can reach the next. */
async function answerMcp(call: Call<unknown, z.output<typeof mcpQuery>>): Promise<Response> {
  const { service, caller, body, query, context } = call;
  const [{ createMcpHandler }, { createMcpServer }, { AGENT_TOOLS }, { PLAN_MODE_TOOLS }] = await Promise.all([
    import("@modelcontextprotocol/server"),
    import("../../mcp/server.js"),
    import("../../agent-tools/registry.js"),
    import("../../plan-mode/agent-tools.js"),
  ]);
  const mayAct = refusalOf(caller, "act") === undefined;
  // Only on request: an agent that enters plan mode cannot write until its user answers, who needs a way to.
  const offered = AGENT_TOOLS.filter((tool) => query.planMode === "true" || !PLAN_MODE_TOOLS.includes(tool));
  const handler = createMcpHandler(
    () =>
      createMcpServer(service.context, {
        identity: { ...caller, agent: true },
        handoff: { url: ({ runId }) => linkTo(service, runId) },
        tools: offered.filter((tool) => mayAct || (tool.readOnly && tool.name !== "simulate")),
      }),
    { maxSubscriptions: 0 },
  );
  context.env.outgoing.once("close", () => handler.close().catch(() => undefined));
  // The body has been read already, within the service's limits.
  const { url, method, headers } = context.req.raw;
  return handler.fetch(new Request(url, { method, headers }), { parsedBody: forSdk(body) });
}
