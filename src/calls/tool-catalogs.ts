import { isGlob } from "../catalog/glob.js";
import { invalidCatalog } from "../catalog/load.js";
import { policySubjectsOf } from "../catalog/tool-rules.js";
import type { CompiledCatalog } from "../engines/compiled-catalog.js";
import { compileToolCatalog } from "../engines/tool-calls.js";
import type { Catalog } from "../model/catalog.js";
import { type Diagnostic, RumoError } from "../model/diagnostic.js";
import { isSlipFor } from "../model/nearest.js";
import type { PolicySubject } from "../policy/decision.js";
import { keepLatest } from "./keep-latest.js";

/** The tool's own catalog, with the settings that this one gives it. */
type Define = (base: Catalog) => Catalog;

/** Each tool's own catalog, made at its first call under each catalog in force. */
export class ToolCatalogs {
  readonly #tools: () => PolicySubject[];
  readonly #byBase = new WeakMap<CompiledCatalog, Map<string, CompiledCatalog>>();

  /** `tools` gives every governed tool, as policy sees it. */
  constructor(tools: () => PolicySubject[]) {
    this.#tools = tools;
  }

  /** `id` stands for all that the tool itself brings. It throws if the tool's settings do not fit the catalog. */
  of(base: CompiledCatalog, id: string, define: Define): CompiledCatalog {
    const known = this.#byBase.get(base) ?? new Map<string, CompiledCatalog>();
    const compiled = known.get(id) ?? this.#compile(base, id, define, known.size === 0);
    this.#byBase.set(base, known);
    keepLatest(known, id, compiled);
    return compiled;
  }

  #compile(base: CompiledCatalog, id: string, define: Define, isFirst: boolean): CompiledCatalog {
    const catalog = define(base.catalog);
    const [tool] = catalog.capabilities.values();
    if (isFirst || tool?.effect === "read") this.#lint(base, isFirst);
    return compileToolCatalog(catalog, base, (inForce) => {
      try {
        return this.of(inForce, id, define);
      } catch (error) {
        if (error instanceof RumoError) return undefined;
        throw error;
      }
    });
  }

  /** `rumo check` cannot see the tools. A rule that misspells one, or would confirm a read, holds nothing back. */
  #lint({ catalog, policy }: CompiledCatalog, warns: boolean): void {
    const listed = policySubjectsOf(catalog.tools, catalog.policies);
    const diagnostics = policy.lint?.([...listed, ...catalog.capabilities.values(), ...this.#tools()]) ?? [];
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    if (errors.length > 0) throw invalidCatalog(errors);
    const inert = diagnostics.filter(({ code }) => code === "POLICY_UNKNOWN_ACTION");
    for (const { code, message, hint } of warns ? [...inert, ...misspeltTools(catalog, this.#tools())] : []) {
      process.emitWarning(`A rule has no effect: ${message} ${hint}`, { type: "RumoWarning", code });
    }
  }
}

/** An entry of `tools` that names no governed tool may be for another program. One that nearly names one is suspect. */
function misspeltTools({ tools }: Catalog, governed: readonly PolicySubject[]): Omit<Diagnostic, "severity">[] {
  const unlisted = governed.map(({ id }) => id).filter((name) => !tools.some(({ id }) => id === name));
  return tools.flatMap(({ id }) => {
    const meant =
      isGlob(id) || governed.some((tool) => tool.id === id) ? undefined : unlisted.find((name) => isSlipFor(id, name));
    return meant === undefined
      ? []
      : { code: "UNKNOWN_TOOL", message: `No tool "${id}" is governed.`, hint: `Did you mean "${meant}"?` };
  });
}
