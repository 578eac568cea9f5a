import type { Plan } from "../../model/plan.js";
import type { Removal } from "../allow/candidate.js";
import type { Space } from "../compile/compile.js";
import type { Solution } from "../search/problem.js";
import { assemblePlan } from "./assemble.js";
import { branchesOf } from "./branches.js";
import { nameSteps } from "./steps.js";

export function planOf(
  space: Space,
  solution: Solution,
  removals: readonly Removal[],
  origin: Pick<Plan, "strategy" | "template" | "each">,
): Plan {
  const { catalog, principal, goal, objective, bounds } = space.situation;
  const named = nameSteps(space, solution);
  const outputs = named.targets.slice(0, space.targets.outputs.length);
  const draft = {
    goal,
    objective,
    bounds,
    steps: named.steps,
    outputs,
    branches: branchesOf(space, named, removals),
    ...origin,
  };
  return assemblePlan(catalog, principal.tenant, draft, (id) => space.operatorsOf(id).length > 0);
}
