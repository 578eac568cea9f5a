import type { CapabilityDefinition } from "../catalog/definition.js";
import { invalidCatalog } from "../catalog/load.js";
import { toolCatalog } from "../catalog/tool-catalog.js";
import type { CompiledCatalog, Environment } from "../engines/compiled-catalog.js";
import { compileToolCatalog } from "../engines/tool-calls.js";
import { RumoError } from "../model/diagnostic.js";
import type { PolicySubject } from "../policy/decision.js";
import { keepLatest } from "./keep-latest.js";

/** Each tool's own catalog, made at its first call under each catalog in force. */
export class ToolCatalogs {
  readonly #env: Environment;
  readonly #tools: () => PolicySubject[];
  readonly #byBase = new WeakMap<CompiledCatalog, Map<string, CompiledCatalog>>();

  /** `tools` gives every governed tool, as policy sees it. */
  constructor(env: Environment, tools: () => PolicySubject[]) {
    this.#env = env;
    this.#tools = tools;
  }

  /** `id` stands for all of the definition. It throws if the tool's settings do not fit the catalog. */
  of(base: CompiledCatalog, id: string, define: () => CapabilityDefinition): CompiledCatalog {
    const known = this.#byBase.get(base) ?? new Map<string, CompiledCatalog>();
    const compiled = known.get(id) ?? this.#compile(base, id, define(), known.size === 0);
    this.#byBase.set(base, known);
    keepLatest(known, id, compiled);
    return compiled;
  }

  #compile(base: CompiledCatalog, id: string, definition: CapabilityDefinition, isFirst: boolean): CompiledCatalog {
    const catalog = toolCatalog(base.catalog, definition);
    const isRead = [...catalog.capabilities.values()].some(({ effect }) => effect === "read");
    if (isFirst || isRead) this.#lint(base, isFirst);
    return compileToolCatalog(catalog, base.policy, this.#env, (inForce) => {
      try {
        return this.of(inForce, id, () => definition);
      } catch (error) {
        if (error instanceof RumoError) return undefined;
        throw error;
      }
    });
  }

  /** `rumo check` cannot see the tools. A rule that misspells one, or would confirm a read, holds nothing back. */
  #lint({ catalog, policy }: CompiledCatalog, warns: boolean): void {
    const diagnostics = policy.lint?.([...catalog.capabilities.values(), ...this.#tools()]) ?? [];
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    if (errors.length > 0) throw invalidCatalog(errors);
    for (const { code, message, hint } of warns ? diagnostics : []) {
      if (code !== "POLICY_UNKNOWN_ACTION") continue;
      process.emitWarning(`A rule has no effect: ${message} ${hint}`, { type: "RumoWarning", code });
    }
  }
}
