import { Circuits } from "../../../../src/engines/circuits.js";
import type { CompiledCatalog } from "../../../../src/engines/compiled-catalog.js";
import { advisersFor } from "../../../../src/learning/advisers.js";
import { type RumoOptions, workspaceOf } from "../../../../src/operations/context.js";
import { createRumo, type Rumo } from "../../../../src/rumo.js";
import type { Store } from "../../../../src/store/store.js";

/** The real facade, on a store that is open already. */
export async function rumoOn(store: Store, options: RumoOptions): Promise<Rumo> {
  const rumo = await createRumo({ ...options, env: {} });
  const memory = { store, circuits: new Circuits(store), ...advisersFor(store, options) };
  Reflect.set(workspaceOf(rumo), "opening", Promise.resolve(memory));
  return rumo;
}

/** Does what `reload` does with a file, but with a catalog that is loaded already. */
export async function putInForce(rumo: Rumo, compiled: CompiledCatalog): Promise<void> {
  const workspace = workspaceOf(rumo);
  Reflect.set(workspace, "current", compiled);
  (await workspace.local()).useCatalog(compiled);
}
