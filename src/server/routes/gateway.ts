import type { McpHttpHandler } from "@modelcontextprotocol/server";
import { streamSSE } from "hono/streaming";
import { z } from "zod";
import { watchLists } from "../../gateway/list-changes.js";
import { govern, offerTo } from "../../gateway/offer.js";
import type { Session } from "../../gateway/session.js";
import { isRecord } from "../../model/facts.js";
import { anyObject } from "../../operations/fields.js";
import { principalOf } from "../../operations/identity.js";
import { refusalOf } from "../auth/access.js";
import { HttpError } from "../http/errors.js";
import { requireOwnSite } from "../http/hosts.js";
import { answerMcp } from "../http/mcp-exchange.js";
import { KEEP_ALIVE_MS, whileWelcome } from "../http/open-streams.js";
import { type Call, route } from "../http/route.js";

// An agent is given only its own calls' results, as its tools would have given them.
const COMMON = { path: "/v1/gateway", access: "read", openToAgents: true } as const;

const gateway = route({
  ...COMMON,
  operationId: "gateway",
  method: "post",
  summary: "The tools of the catalog's `servers`, as MCP over Streamable HTTP",
  description: "Its caller is always an agent. A `viewer` gets only the tools that read.",
  body: z.unknown().describe("A JSON-RPC message."),
  answer: { "application/json": anyObject, "text/event-stream": z.string() },
  async handle(call) {
    const session = await sessionOf(call);
    const { createGatewayServer } = await import("../../gateway/server.js");
    const listens = isRecord(call.body) && call.body.method === "subscriptions/listen";
    const listen = (handler: McpHttpHandler): void => {
      const welcome = whileWelcome(call);
      const stop = watchLists(session, (list) => handler.notify[`${list}Changed`]());
      void welcome.then(stop).then(() => handler.close());
    };
    return answerMcp(call, ({ era }) => createGatewayServer(session, era), listens ? listen : undefined);
  },
});

const watchGateway = route({
  ...COMMON,
  operationId: "watchGateway",
  method: "get",
  summary: "The gateway's list changes, for an MCP client of the 2025 revisions",
  answer: { "text/event-stream": z.string() },
  async handle(call) {
    const session = await sessionOf(call);
    if (!call.context.req.header("accept")?.includes("text/event-stream"))
      throw new HttpError(400, "INVALID_REQUEST", "This is a stream: send `Accept: text/event-stream`.");
    const welcome = whileWelcome(call);
    call.context.header("x-accel-buffering", "no");
    return streamSSE(call.context, async (stream) => {
      const stop = watchLists(session, (list) => {
        void stream.writeSSE({
          data: JSON.stringify({ jsonrpc: "2.0", method: `notifications/${list}/list_changed` }),
        });
      });
      const keepAlive = setInterval(() => stream.write(":\n\n"), KEEP_ALIVE_MS);
      void stream.write(":\n\n");
      await welcome;
      clearInterval(keepAlive);
      stop();
    });
  },
});

export const gatewayRoutes = [gateway, watchGateway];

/** It starts the tenant's servers, and throws if the catalog's rules do not fit their tools. */
async function sessionOf({ service, caller, context: request }: Call): Promise<Session> {
  requireOwnSite(request.env.incoming.headers, service.publicUrl);
  const { context } = service;
  if (context.catalogs.inForce.catalog.servers.size === 0)
    throw new HttpError(404, "NO_SERVERS", "The catalog lists no `servers`, so the gateway has nothing to offer.");
  const principal = principalOf({ ...caller, agent: true });
  const offer = await offerTo(context, principal);
  if (offer.refusal !== undefined) {
    const { code, diagnostics } = offer.refusal;
    const causes = diagnostics.map(({ message }) => message).join(" ");
    service.log.error({ tenant: caller.tenant, code, problems: diagnostics }, "the gateway refuses");
    throw new HttpError(503, code, `The gateway is closed until its catalog is mended. ${causes}`);
  }
  govern(context, offer);
  return { context, principal, isReadOnly: refusalOf(caller, "act") !== undefined };
}
