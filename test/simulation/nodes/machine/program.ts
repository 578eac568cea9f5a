import type { CompiledCatalog } from "../../../../src/engines/compiled-catalog.js";
import { loadLocalEngine } from "../../../../src/engines/engines.js";
import { assemble, openParts, type Rumo, type RumoContext, type RumoOptions } from "../../../../src/rumo.js";
import type { Store } from "../../../../src/store/store.js";

const contexts = new WeakMap<Rumo, RumoContext>();

/** The real library, on a store that is open already. */
export async function rumoOn(store: Store, options: RumoOptions): Promise<Rumo> {
  // Loading takes real time, which a history must not depend on.
  await loadLocalEngine();
  const { rumo, context } = assemble(await openParts({ ...options, env: {} }, { store }));
  await context.storage.memory();
  contexts.set(rumo, context);
  return rumo;
}

/** Does what `reload` does with a file, but with a catalog that is loaded already. */
export async function putInForce(rumo: Rumo, compiled: CompiledCatalog): Promise<void> {
  contexts.get(rumo)?.catalogs.putInForce(compiled);
}
