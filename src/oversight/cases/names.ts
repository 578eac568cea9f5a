import { isGlob, matchesGlob } from "../../catalog/glob.js";
import { rulesBehind } from "../../catalog/load.js";
import { actionsNamedIn } from "../../catalog/tool-rules.js";
import type { Catalog } from "../../model/catalog.js";
import type { Constraint } from "../../model/constraint.js";
import { nearest } from "../../model/nearest.js";

/** The names that a case may use. */
export class Names {
  readonly catalog: Catalog;
  /** The tools that the catalog lists, calls or has a rule for. */
  readonly tools: readonly string[];
  readonly constraints: readonly Constraint[];

  constructor(catalog: Catalog) {
    this.catalog = catalog;
    this.constraints = Array.from(rulesBehind(catalog)?.constraints.values() ?? [], ({ value }) => value);
    const called = [...catalog.capabilities.values()].flatMap(({ run }) => (run?.kind === "tool" ? run.name : []));
    const named = [...catalog.tools.map(({ id }) => id), ...called, ...actionsNamedIn(catalog.policies)];
    this.tools = [...new Set(named)].filter((name) => !isGlob(name) && !catalog.capabilities.has(name));
  }

  isTool(name: string): boolean {
    if (this.catalog.capabilities.has(name)) return false;
    return this.tools.includes(name) || this.catalog.tools.some(({ id }) => matchesGlob(id, name));
  }

  /** No server is asked what it has, so any name may be one of its tools, unless that looks like a slip. */
  mayBeOfServer(name: string): boolean {
    return this.catalog.servers.size > 0 && nearest(name, this.tools) === undefined;
  }
}
