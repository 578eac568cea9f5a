import { RumoError } from "../model/diagnostic.js";
import { describeError } from "./observe/log.js";
import type { Service } from "./service.js";

/** Reloads the catalog and logs what came of it. If it is broken this rejects, and the one in force stays. */
export async function reloadCatalog({ rumo, log, context }: Service): Promise<{ changed: boolean; version: string }> {
  try {
    const { changed } = await rumo.reload();
    const version = context.catalogs.inForce.catalog.digests.whole();
    if (changed) log.info({ version }, "catalog reloaded");
    return { changed, version };
  } catch (error) {
    const problems = error instanceof RumoError ? error.diagnostics : undefined;
    log.error({ error: describeError(error), problems }, "catalog refused; the one in force stays");
    throw error;
  }
}
