import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client, type Transport } from "@modelcontextprotocol/client";
import { CATALOG } from "./bank.js";
import type { Agent, Reply, Setting } from "./way-in.js";

const BANK_SERVER = fileURLToPath(new URL("./bank-server.mjs", import.meta.url));

/** Writes the suite's catalog again, with the bank as its MCP server. The store stays the same. */
export function gatewayCatalog({ catalog, bankUrl }: Setting): string {
  const path = join(dirname(catalog), "gateway.json");
  writeFileSync(
    path,
    JSON.stringify({ ...CATALOG, servers: [{ id: "bank", command: [process.execPath, BANK_SERVER, bankUrl] }] }),
  );
  return path;
}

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
