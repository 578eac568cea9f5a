import type { Capability } from "../../model/capability.js";
import { memoise } from "../../model/memoise.js";
import { compileExpression } from "../../policy/expression.js";
import type { Situation } from "../situation.js";

/** By capability id: optional facts that something provides, but that the plan turned out not to have. */
export type AbsentFacts = ReadonlyMap<string, readonly string[]>;

/** The facts that a capability reads whose values are still to come. */
export function pendingFor(situation: Situation, capability: Capability, absent: readonly string[] = []): Set<string> {
  const { catalog, atHand, promised } = situation;
  const pending = new Set<string>();
  for (const fact of capability.needs) {
    if (promised.has(fact) || !atHand.has(fact)) pending.add(fact);
  }
  for (const fact of capability.optional) {
    const mayCome = !atHand.has(fact) && catalog.providers.has(fact) && !absent.includes(fact);
    if (promised.has(fact) || mayCome) pending.add(fact);
  }
  return pending;
}

/** Whether what is decided about a capability can differ between two requests of one shape. */
export function isVolatile({ valued }: Situation, capability: Capability): boolean {
  return valued.size > 0 || mayReadTime(capability);
}

const mayReadTime = memoise(({ when, guards, resource, context, with: mapping, judgedAs }: Capability) =>
  JSON.stringify([when, guards.map((guard) => guard.expression), resource, context, mapping, judgedAs]).includes("now"),
);

/** Whether policy is told anything about a capability that comes from an expression. */
export function showsValuesToPolicy({ resource, context, with: mapping, judgedAs }: Capability): boolean {
  return resource.length > 0 || (mapping ?? judgedAs) !== undefined || Object.keys(context).length > 0;
}

/** The outer names of the facts that its `when` reads. */
export function factsOfWhen({ when, with: mapping = {} }: Capability): string[] {
  if (when === undefined) return [];
  return compileExpression(when).facts.flatMap((name) => {
    const expression = Object.hasOwn(mapping, name) ? mapping[name] : undefined;
    return expression === undefined ? name : compileExpression(expression).facts;
  });
}
