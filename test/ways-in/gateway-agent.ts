import { Client, type Transport } from "@modelcontextprotocol/client";
import type { Agent, Reply } from "./way-in.js";

/** The official client, on either transport. */
export async function gatewayAgent(transport: Transport): Promise<Agent> {
  const client = new Client({ name: "agent", version: "1" });
  await client.connect(transport);
  const call = async (name: string, input: object, scope: string): Promise<Reply> => {
    const { _meta, structuredContent } = await client.callTool({
      name,
      arguments: { ...input },
      _meta: { "rumo/scope": scope },
    });
    const notice = _meta?.["rumo/notice"] as Reply["told"] | undefined;
    const told = notice === undefined ? (structuredContent as Reply["told"]) : { ...notice, result: structuredContent };
    return { told, saved: JSON.stringify([told.runId, scope]) };
  };
  return {
    transfer: (input, scope) => call("transfer", input, scope),
    resume(saved, { isApproved }) {
      const [runId, scope] = JSON.parse(saved);
      return call("rumo_result", { runId, ...(!isApproved && { waitSeconds: 0 }) }, scope);
    },
    close: () => client.close(),
  };
}
