import type { Capability } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import { memoise } from "../model/memoise.js";
import { groupBy } from "../model/multimap.js";
import { compileExpression } from "../policy/expression.js";

/** What one catalog declares sensitive. */
export interface Sensitivity {
  /** The facts, under every name that the catalog gives them. */
  facts: ReadonlySet<string>;
  /** The capabilities that take or provide one. */
  capabilities: ReadonlySet<string>;
  /** The facts whose evidence may hold one. A run that reuses it has nothing to compare it with. */
  evidence: ReadonlySet<string>;
}

export const sensitivityOf = memoise(declaredIn);

function declaredIn(catalog: Catalog): Sensitivity {
  const isDeclared = (name: string | undefined): boolean => catalog.facts.get(name ?? "")?.sensitive === true;
  const facts = new Set([...catalog.facts.keys()].filter(isDeclared));
  const all = facts.size === 0 ? [] : [...catalog.capabilities.values()];
  // An alias gives a sensitive fact another name, on its way out or on its way in.
  for (const { provides, outputs, with: bindings = {} } of all) {
    for (const [index, name] of provides.entries()) if (isDeclared(outputs[index])) facts.add(name);
    for (const [inner, expression] of Object.entries(bindings)) {
      if (isDeclared(inner)) for (const name of compileExpression(expression).facts) facts.add(name);
    }
  }
  const touching = all.filter(({ provides, needs, optional, inputs }) =>
    [...provides, ...needs, ...optional, ...inputs].some((name) => facts.has(name)),
  );
  const evidence = [...factsAfter(touching, all)].filter((name) => catalog.facts.get(name)?.maxAgeMs);
  return { facts, capabilities: new Set(touching.map(({ id }) => id)), evidence: new Set(evidence) };
}

/** What these capabilities provide, and all that may derive from it. */
function factsAfter(first: readonly Capability[], all: readonly Capability[]): Set<string> {
  const takers = groupBy(all, ({ needs, optional }) => [...needs, ...optional]);
  const names = new Set(first.flatMap(({ provides }) => provides));
  for (const name of names) {
    for (const { provides } of takers.get(name) ?? []) for (const provided of provides) names.add(provided);
  }
  return names;
}
