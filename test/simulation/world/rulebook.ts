import { loadCatalog } from "../../../src/catalog/load.js";
import { createPlanner, type Planner } from "../../../src/planner/planner.js";
import type { PolicyEngine } from "../../../src/policy/decision.js";
import { loadPolicy } from "../../../src/policy/engine.js";
import type { World } from "../../../src/runtime/session.js";
import { type Blueprint, drawBlueprint, type Edition } from "./blueprint.js";
import { definitionOf } from "./definition.js";

/** Loading a catalog costs more than a run does, so neighbouring seeds share one. */
const SEEDS_PER_CATALOG = 8;

export interface Rules extends World {
  edition: Edition;
  planner: Planner;
}

const engines = new Map<string, PolicyEngine>();
let latest: Rulebook | undefined;

/** One blueprint, and the real catalog, policy and planner for each of its editions. */
export class Rulebook {
  readonly blueprint: Blueprint;
  private readonly number: number;
  private readonly loaded = new Map<Edition, Rules>();

  static forSeed(seed: number): Rulebook {
    const number = Math.floor(seed / SEEDS_PER_CATALOG);
    if (latest?.number !== number) latest = new Rulebook(number);
    return latest;
  }

  private constructor(number: number) {
    this.number = number;
    this.blueprint = drawBlueprint(number);
  }

  async rules(edition: Edition): Promise<Rules> {
    const known = this.loaded.get(edition);
    if (known !== undefined) return known;
    const catalog = await loadCatalog(definitionOf(this.blueprint, edition));
    const text = JSON.stringify(catalog.policies);
    const policy = engines.get(text) ?? (await loadPolicy(catalog.policies));
    engines.set(text, policy);
    const rules = { edition, catalog, policy, planner: createPlanner(catalog, policy, () => 0) };
    this.loaded.set(edition, rules);
    return rules;
  }
}
