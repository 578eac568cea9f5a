import { isGlob } from "../catalog/glob.js";
import { entriesFor } from "../catalog/tool-rules.js";
import type { Catalog } from "../model/catalog.js";
import { RumoError } from "../model/diagnostic.js";
import { Refused } from "../model/failure.js";
import type { GovernedTool } from "./tool.js";

type Find = () => Promise<GovernedTool | undefined>;

/** The program's own tool, or else a server's. Of several of the program's, the one at that origin. */
export async function chooseTool(
  governed: readonly GovernedTool[],
  findOfServer: Find,
  origin: string | undefined,
): Promise<GovernedTool | undefined> {
  const isOwn = governed.some(({ settings }) => settings.origin === undefined);
  const ofServer = isOwn ? undefined : await findOfServer();
  const [first, second] = governed;
  if (ofServer !== undefined || second === undefined) return ofServer ?? first;
  const beside = governed.find(({ settings }) => settings.origin === origin);
  if (beside !== undefined) return beside;
  throw new RumoError("invalid", "AMBIGUOUS_NAME", `Tools named "${second.name}" are governed at several origins.`);
}

/** A call can be planned with no tool at hand, from what the catalog's `tools` says of it. */
export async function toolToPlan(
  catalog: Catalog | undefined,
  name: string,
  find: Find,
): Promise<GovernedTool | undefined> {
  const entries = entriesFor(catalog?.tools ?? [], name);
  // Under a glob, the servers say whether there is such a tool, if they can be reached.
  const isListed = entries.some(({ id }) => !isGlob(id) || catalog?.servers.size === 0);
  try {
    return (await find()) ?? (isListed ? listedTool(name) : undefined);
  } catch (error) {
    if (entries.length === 0) throw error;
    return listedTool(name);
  }
}

/** A tool that is known only from the catalog's `tools`. */
export function listedTool(name: string): GovernedTool {
  return { name, settings: {}, code: "", schema: () => null, execute: notHere };
}

function notHere(): never {
  throw new Refused("This process does not have the tool.");
}
