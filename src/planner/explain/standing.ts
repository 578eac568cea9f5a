import { memoise } from "../../model/memoise.js";
import { isVolatile, pendingFor } from "../allow/pending.js";
import type { ConstraintReport } from "../build/constraints.js";
import { whichGuardFails } from "../cache/questions.js";
import { judgeView, viewOf } from "../compile/judge.js";
import type { Selected } from "../select/selection.js";

/** How the selected plan stands with the catalog's constraints. */
export interface Standing {
  wholePlan: Omit<ConstraintReport, "penalty">;
  /** Ids of the guards that a run will check. */
  guards: readonly string[];
  falseGuards: readonly { guardId: string; capabilityId: string }[];
}

const UNCONSTRAINED = { satisfied: [], violated: [], unmet: [], deferred: [] };

export const standingOf = memoise(({ space, solution, followed }: Selected): Standing => {
  const { situation } = space;
  const operators = solution.steps.map(({ operator }) => operator);
  const constraints = [...situation.catalog.planConstraints, ...(followed?.constraints ?? [])];
  const wholePlan =
    constraints.length === 0
      ? UNCONSTRAINED
      : judgeView(situation, constraints, viewOf(space, operators, solution.figures));

  const guarded = operators
    .flatMap((operator) => space.candidates[operator] ?? [])
    .filter(({ capability, reusedFact }) => reusedFact === undefined && capability.guards.length > 0);
  const falseGuards = guarded.flatMap(({ capability }) => {
    const question = whichGuardFails(capability, pendingFor(situation, capability));
    const guardId = situation.world.ask(question, isVolatile(situation, capability));
    return guardId === undefined ? [] : { guardId, capabilityId: capability.id };
  });
  const guards = new Set(guarded.flatMap(({ capability }) => capability.guards.map(({ id }) => id)));
  for (const { guardId } of falseGuards) guards.delete(guardId);
  return { wholePlan, guards: [...guards], falseGuards };
});

/** The bounds in force, the whole-plan constraints that hold, and the guards that stand before the plan's steps. */
export function constraintsSatisfiedBy(selected: Selected): string[] {
  const { wholePlan, guards } = standingOf(selected);
  const ids = [...wholePlan.satisfied.map(({ id }) => id), ...guards].sort();
  return [...ids, ...Object.keys(selected.plan.bounds)];
}
