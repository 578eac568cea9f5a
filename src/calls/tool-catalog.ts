import { resolve } from "node:path";
import type { CapabilityDefinition } from "../catalog/definition.js";
import { attributedTo, type CatalogSource, loadCatalog } from "../catalog/load.js";
import type { Catalog } from "../model/catalog.js";

/** A catalog with governed tools in it. They are loaded together, so that its guards on globs reach the tools too. */
export async function loadWithTools(
  source: CatalogSource = {},
  tools: readonly CapabilityDefinition[],
): Promise<Catalog> {
  if (tools.length === 0) return loadCatalog(source);
  if (typeof source !== "string")
    return loadCatalog({ ...source, capabilities: [...(source.capabilities ?? []), ...tools] });
  const file = resolve(source);
  const catalog = await loadCatalog({ include: [file], capabilities: [...tools] });
  return attributedTo(catalog, file);
}
