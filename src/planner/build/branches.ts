import type { Branch } from "../../model/plan.js";
import { compileExpression } from "../../policy/expression.js";
import type { Candidate, Removal } from "../allow/candidate.js";
import { factsOfWhen } from "../allow/pending.js";
import type { Space } from "../compile/compile.js";
import { suppliedFacts } from "./robustness.js";
import type { NamedSteps } from "./steps.js";

/** Every `when` that the plan assumes, with the sides that it does not take. */
export function branchesOf(space: Space, named: NamedSteps, removals: readonly Removal[]): Branch[] {
  const { situation, targets } = space;
  const branches = targets.undecided.map(({ fact, when }, index): Branch => {
    const bindings = compileExpression(when).facts.flatMap(
      (name) =>
        named.deciders[index]?.find((binding) => binding.name === name) ?? (situation.atHand.has(name) ? { name } : []),
    );
    const otherwise = [{ when: `!(${when})`, capabilityIds: [], reason: situation.say.notNeeded(fact) }];
    return { expression: when, fact, bindings, otherwise };
  });

  let supplied: Map<string, string[]> | undefined;
  named.candidates.forEach((candidate, index) => {
    const step = named.steps[index];
    const { when } = candidate.capability;
    if (!candidate.undecided || when === undefined || step === undefined) return;
    supplied ??= suppliedFacts({ steps: named.steps, outputs: named.targets });
    const read = factsOfWhen(candidate.capability);
    branches.push({
      expression: when,
      stepId: step.id,
      bindings: step.bindings.filter(({ name }) => read.includes(name)),
      otherwise: otherSides(space, candidate, supplied.get(step.id) ?? [], removals),
    });
  });
  return branches;
}

function otherSides(
  { situation }: Space,
  taken: Candidate,
  facts: readonly string[],
  removals: readonly Removal[],
): Branch["otherwise"] {
  const rivals = new Set(facts.flatMap((fact) => situation.catalog.providers.get(fact) ?? []));
  rivals.delete(taken.capability);
  if (rivals.size === 0) return [{ capabilityIds: [], reason: situation.say.noOtherSide }];
  return [...rivals].map(({ id, when }) => {
    const reason = removals.find((removal) => removal.id === id)?.reason;
    return { ...(when !== undefined && { when }), capabilityIds: [id], ...(reason !== undefined && { reason }) };
  });
}
