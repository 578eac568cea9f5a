import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Progress, Relay } from "../handlers/mcp/link-request.js";

/** `legacy` is the protocol's revisions of 2025 and before, and `modern` those from 2026. */
export type Era = "legacy" | "modern";

/** One request, and the protocol server that took it. */
export interface ClientRequest {
  server: Server;
  era: Era;
  mcpReq: ServerContext["mcpReq"];
}

export function capabilitiesOf({ server, era, mcpReq }: ClientRequest): ClientCapabilities {
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const declared = era === "modern" ? envelope[CLIENT_CAPABILITIES_META_KEY] : server.getClientCapabilities();
  return (declared ?? {}) as ClientCapabilities;
}

/** Passes a server's progress on while the work lasts. A call that waits may be carried out long after. */
export async function relaying<Result>(
  { mcpReq }: ClientRequest,
  work: (relay: Relay) => Promise<Result>,
): Promise<Result> {
  const { signal, _meta: { progressToken } = {} } = mcpReq;
  if (progressToken === undefined) return work({ signal });
  let isOpen = true;
  const onprogress = (progress: Progress): void => {
    if (!isOpen || signal.aborted) return;
    mcpReq.notify({ method: "notifications/progress", params: { ...progress, progressToken } }).catch(() => undefined);
  };
  try {
    return await work({ signal, onprogress });
  } finally {
    isOpen = false;
  }
}
