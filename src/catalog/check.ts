import type { Diagnostic } from "../model/diagnostic.js";
import { type CatalogSource, type CheckOptions, checkCatalog } from "./load.js";

/**
 * Reports every problem in a catalog. It is no method of a Rumo, since a broken catalog makes none.
 * @example const { valid, diagnostics } = await check("rumo.yaml");
 */
export async function check(
  catalog: CatalogSource,
  options?: CheckOptions,
): Promise<{ valid: boolean; diagnostics: Diagnostic[] }> {
  const { valid, diagnostics } = await checkCatalog(catalog, options);
  return { valid, diagnostics };
}
