import { createInvoker, type Invoker } from "../handlers/invoker.js";
import type { CallTool } from "../handlers/tool.js";
import type { Catalog } from "../model/catalog.js";
import { createPlanner, type Planner } from "../planner/planner.js";
import { loadPolicy } from "../policy/engine.js";
import type { World } from "../runtime/session.js";

export type Environment = Readonly<Record<string, string | undefined>>;

/** One version of a catalog, with all that is built from it. */
export interface CompiledCatalog extends World {
  planner: Planner;
  invoker: Invoker;
  /** On a governed tool's catalog: the same tool under another catalog in force, or nothing if it does not fit that. */
  under?(inForce: CompiledCatalog): CompiledCatalog | undefined;
}

export async function compileCatalog(
  catalog: Catalog,
  env: Environment,
  db: string,
  callTool?: CallTool,
): Promise<CompiledCatalog> {
  // Before any wait: the invoker pins handler modules as they are when it is made.
  const invoker = createInvoker(catalog, env, db, callTool);
  const policy = await loadPolicy(catalog.policies);
  return { catalog, policy, invoker, planner: createPlanner(catalog, policy, () => performance.now()) };
}

/** What a run that is under `own` comes under, now that `inForce` is the catalog in force. */
export function inPlaceOf(own: CompiledCatalog, inForce: CompiledCatalog): CompiledCatalog | undefined {
  return own.under === undefined ? inForce : own.under(inForce);
}
