import { sensitivityOf } from "../../catalog/sensitivity.js";
import type { Capability } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import { isRecord, newFacts } from "../../model/facts.js";
import { memoise } from "../../model/memoise.js";
import { compileExpression, type Scope } from "../../policy/expression.js";
import { viewStep } from "../../policy/step.js";

/** The `expr` capabilities that lead to a sensitive fact, each after those that it needs. */
const picksOf = memoise((catalog: Catalog) => {
  const picks: { capability: Capability; expression: string }[] = [];
  const seen = new Set<Capability>();
  const visit = (fact: string): void => {
    for (const capability of catalog.providers.get(fact) ?? []) {
      if (capability.run?.kind !== "expr" || seen.has(capability)) continue;
      seen.add(capability);
      for (const need of [...capability.needs, ...capability.optional]) visit(need);
      picks.push({ capability, expression: capability.run.expression });
    }
  };
  for (const fact of sensitivityOf(catalog).facts) visit(fact);
  return picks;
});

/** The sensitive values that a catalog would pick out of these facts. A request may be denied before they are picked. */
export function pickedSecrets(catalog: Catalog, { principal, now, ...known }: Scope): unknown[] {
  const facts = newFacts(known.facts);
  return picksOf(catalog).flatMap(({ capability, expression }) => {
    const result = compileExpression(expression).evaluate(viewStep({ capability, facts, principal, now }).scope);
    if (!result.known) return [];
    const { provides, outputs } = capability;
    const fields = provides.length > 1 && isRecord(result.value) ? result.value : {};
    return provides.flatMap((name, index) => {
      const value = fields[outputs[index] ?? name] ?? result.value;
      facts[name] ??= value;
      return sensitivityOf(catalog).facts.has(name) ? [value] : [];
    });
  });
}
