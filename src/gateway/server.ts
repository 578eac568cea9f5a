import { Server, type ServerCapabilities } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Upstream } from "../calls/servers/upstream.js";
import { RUMO } from "../handlers/mcp/identity.js";
import { type Era, relaying } from "./client-request.js";
import { offerTo } from "./offer.js";
import { having, PASSED_ON } from "./resources-and-prompts.js";
import type { Session } from "./session.js";
import { answerCall, listTools } from "./tools.js";

const FEATURES = ["resources", "prompts", "completions"] as const;

/** The gateway for one client, on any transport. It is cheap enough to make for each HTTP request. */
export async function createGatewayServer(session: Session, era: Era): Promise<Server> {
  const { context, principal } = session;
  const { upstreams, isWhole } = await offerTo(context, principal);
  // A client is told once what there is, so a server that has yet to answer is taken to have everything.
  const features = FEATURES.filter((feature) => !isWhole || having(upstreams, feature).length > 0);
  const capabilities: ServerCapabilities = { tools: { listChanged: true } };
  for (const feature of features) capabilities[feature] = feature === "completions" ? {} : { listChanged: true };

  const server = new Server(RUMO, { capabilities, instructions: instructionsOf(upstreams) });
  server.setRequestHandler("tools/list", async () => ({ tools: await listTools(session) }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
    answerCall(session, { server, era, mcpReq }, params),
  );
  for (const [method, answer] of features.flatMap((feature) => Object.entries(PASSED_ON[feature]))) {
    server.setRequestHandler(method, { params: z.looseObject({}) }, async (params, { mcpReq }) => {
      const current = await context.servers.started(principal);
      return relaying({ server, era, mcpReq }, (relay) => answer(current, params, relay));
    });
  }
  return server;
}

function instructionsOf(upstreams: readonly Upstream[]): string | undefined {
  const texts = upstreams.flatMap(({ client, secrets, server: { id, prefix } }) => {
    const text = secrets.conceal(client?.getInstructions());
    if (!text) return [];
    if (prefix) return `The server "${id}", whose tools' names start with ${prefix}:\n${text}`;
    return upstreams.length > 1 ? `The server "${id}":\n${text}` : text;
  });
  return texts.join("\n\n") || undefined;
}
