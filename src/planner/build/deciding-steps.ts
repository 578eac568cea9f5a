import { compileExpression } from "../../policy/expression.js";
import type { Space } from "../compile/compile.js";
import { needsOf } from "../compile/deciders.js";
import type { Targets } from "../discover/targets.js";
import type { Solution } from "../search/problem.js";

/** For each planned fact that decides a conditional goal fact: the step that supplies it, or -1 if it is at hand. */
export function decidingSteps(
  space: Space,
  { steps, goalSuppliers }: Pick<Solution, "steps" | "goalSuppliers">,
  { fact, when }: Targets["undecided"][number],
): Map<string, number> {
  const goalSupplierOf = (name: string): number | undefined => goalSuppliers[space.targets.facts.indexOf(name)];
  const side = new Set([goalSupplierOf(fact) ?? -1]);
  for (const step of side) for (const supplier of steps[step]?.suppliers ?? []) side.add(supplier);

  // The goal's supplier may be a second reading, after the work that is being decided on.
  const firstReadings = new Map<string, number | undefined>();
  for (const { operator, suppliers } of steps.filter((_, step) => side.has(step))) {
    const candidate = space.candidates[operator];
    if (candidate === undefined) continue;
    for (const name of space.awaited.get(candidate) ?? []) {
      if (!firstReadings.has(name)) firstReadings.set(name, suppliers[needsOf(space, candidate).indexOf(name)]);
    }
  }
  const deciders = new Map<string, number>();
  for (const name of compileExpression(when).facts) {
    const supplier = firstReadings.get(name) ?? goalSupplierOf(name);
    if (supplier !== undefined) deciders.set(name, supplier);
  }
  return deciders;
}
