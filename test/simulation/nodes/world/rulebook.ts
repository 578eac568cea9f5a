import { loadCatalog } from "../../../../src/catalog/load.js";
import { type CompiledCatalog, compileCatalog } from "../../../../src/engines/compiled-catalog.js";
import { createInvoker } from "../../../../src/handlers/invoker.js";
import { Random } from "../../random.js";
import { type Blueprint, drawBlueprint, type Edition } from "./blueprint.js";
import { catalogOf } from "./catalog.js";

/** Loading a catalog costs more than a history does, so neighbouring seeds share one. */
const SEEDS_PER_CATALOG = 16;

let latest: { number: number; blueprint: Blueprint } | undefined;
const loaded = new WeakMap<Edition, CompiledCatalog>();

export function blueprintFor(seed: number): Blueprint {
  const number = Math.floor(seed / SEEDS_PER_CATALOG);
  if (latest?.number !== number) latest = { number, blueprint: drawBlueprint(new Random(~number)) };
  return latest.blueprint;
}

/** The catalog, its policy and its planner are pure. Each process gets its own invoker, which it will close. */
export async function rulesFor(blueprint: Blueprint, edition: Edition): Promise<CompiledCatalog> {
  const rules = loaded.get(edition) ?? (await compileCatalog(await loadCatalog(catalogOf(blueprint, edition)), {}, ""));
  loaded.set(edition, rules);
  return { ...rules, invoker: createInvoker(rules.catalog, {}) };
}
