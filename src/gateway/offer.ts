import type { ServerTool } from "../calls/servers/server-tool.js";
import { sameName } from "../calls/servers/server-tools.js";
import type { Upstream } from "../calls/servers/upstream.js";
import { type CallContext, governTools } from "../calls/tool-call.js";
import { invalidCatalog } from "../catalog/load.js";
import { unmatchedToolRules } from "../catalog/tools/unmatched.js";
import type { Catalog } from "../model/catalog.js";
import { RumoError } from "../model/diagnostic.js";
import type { Principal } from "../model/principal.js";

export const RESULT_TOOL = "rumo_result";
export const REPEAT_TOOL = "rumo_repeat";

/** What the gateway has for one principal, at one moment. */
export interface Offer {
  readonly catalog: Catalog;
  readonly upstreams: readonly Upstream[];
  /** Hidden ones too. */
  readonly tools: ReadonlyMap<string, ServerTool>;
  /** Every server has listed its tools. */
  readonly isWhole: boolean;
  /** Why no call may be made, if none may. */
  readonly refusal: RumoError | undefined;
}

const latest = new WeakMap<Upstream, { sources: readonly unknown[]; offer: Offer }>();
const governed = new WeakSet<Offer>();

/** It starts the servers. The same offer is given until the catalog or a server's tools change. */
export async function offerTo(context: CallContext, principal: Principal): Promise<Offer> {
  const upstreams = await context.servers.started(principal);
  const { catalog } = context.catalogs.inForce;
  const sources = [catalog, ...upstreams.map((upstream) => upstream.tools ?? upstream)];
  const [first] = upstreams;
  const known = first && latest.get(first);
  if (known?.sources.length === sources.length && known.sources.every((source, index) => source === sources[index]))
    return known.offer;
  const offer = offerOf(catalog, upstreams);
  if (first !== undefined) latest.set(first, { sources, offer });
  return offer;
}

/** From now on this process carries out the approved calls of its tools. It throws the offer's refusal. */
export function govern(context: CallContext, offer: Offer): Offer {
  if (offer.refusal !== undefined) throw offer.refusal;
  // A tool's origin holds its tenant, so it serves any user and no other tenant.
  if (!governed.has(offer)) governTools(context, [...offer.tools.values()], undefined);
  governed.add(offer);
  return offer;
}

function offerOf(catalog: Catalog, upstreams: readonly Upstream[]): Offer {
  const tools = new Map<string, ServerTool>();
  let refusal: RumoError | undefined;
  for (const tool of upstreams.flatMap((upstream) => upstream.tools ?? [])) {
    refusal ??= clashOf(tool, tools.get(tool.name));
    tools.set(tool.name, tool);
  }
  const isWhole = upstreams.every((upstream) => upstream.tools !== undefined);
  // A misspelt name would leave the real tool unguarded. Until all have listed, the name may be an absent server's.
  const unmatched = isWhole && refusal === undefined ? unmatchedToolRules(catalog, tools.keys()) : [];
  if (unmatched.length > 0) refusal = invalidCatalog(unmatched);
  return { catalog, upstreams, tools, isWhole, refusal };
}

function clashOf({ name, serverId }: ServerTool, namesake: ServerTool | undefined): RumoError | undefined {
  if (namesake !== undefined) return sameName(name, namesake.serverId, serverId);
  if (name !== RESULT_TOOL && name !== REPEAT_TOOL) return undefined;
  const message = `The server "${serverId}" has a tool named ${name}, as the gateway does. Give it a \`prefix\`.`;
  return new RumoError("invalid", "DUPLICATE_TOOL", message);
}
