import { type Claims, claimingNoMoreThan, claimsOf } from "../../handlers/mcp/annotations.js";
import type { Tool } from "../../handlers/mcp/link-request.js";
import { digestOf } from "../../model/digest.js";
import { type RecordStore, Records } from "../../store/versioned-records.js";

interface ServerClaims {
  format: 1;
  /** A list, since a tool may have any name. One that is no longer listed stays. */
  tools: [name: string, claims: Claims][];
}

/**
 * The tools, none claiming less harm than it ever has. Otherwise a server could call a write read-only, and so take it
 * past its confirmation. `place` stands for the server.
 */
export async function withEarlierClaims(
  store: RecordStore,
  tenant: string,
  place: string,
  listed: readonly Tool[],
): Promise<Tool[]> {
  let tools: Tool[] = [];
  await new Records<ServerClaims>(store, "tool-claims", 1).update(tenant, place, (stored) => {
    const known = new Map(stored?.tools);
    tools = listed.map((tool) => claimingNoMoreThan(known.get(tool.name) ?? claimsOf(tool), tool));
    for (const tool of tools) known.set(tool.name, claimsOf(tool));
    const next: ServerClaims = { format: 1, tools: [...known] };
    return stored !== undefined && digestOf(next) === digestOf(stored) ? stored : next;
  });
  return tools;
}
