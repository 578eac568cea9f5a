import { createInvoker, type Invoker } from "../handlers/invoker.js";
import type { Catalog } from "../model/catalog.js";
import { createPlanner, type Planner } from "../planner/planner.js";
import { loadPolicy } from "../policy/engine.js";
import type { World } from "../runtime/session.js";

export type Environment = Readonly<Record<string, string | undefined>>;

/** One version of a catalog, with all that is built from it. */
export interface CompiledCatalog extends World {
  planner: Planner;
  invoker: Invoker;
}

export async function compileCatalog(catalog: Catalog, env: Environment, db: string): Promise<CompiledCatalog> {
  // Before any wait: the invoker pins handler modules as they are when it is made.
  const invoker = createInvoker(catalog, env, db);
  const policy = await loadPolicy(catalog.policies);
  return { catalog, policy, invoker, planner: createPlanner(catalog, policy, () => performance.now()) };
}
