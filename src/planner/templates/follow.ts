import type { PlanTemplate } from "../../model/plan-template.js";
import type { Space } from "../compile/compile.js";
import { bounded, without } from "../compile/narrow.js";
import type { Budget, Problem, SearchOutcome, Solution } from "../search/problem.js";
import { compareFigures } from "../search/ranking.js";
import { search } from "../search/search.js";
import type { Situation } from "../situation.js";
import { type ComposedTemplate, compose, nameOf, templatesFor } from "./registry.js";

export interface Followed extends ComposedTemplate {
  template: PlanTemplate;
  problem: Problem;
  outcome: SearchOutcome;
  best: Solution;
}

/**
 * Plans within each of the goal's templates, and takes the best. A template only narrows what is already
 * allowed, so it cannot let anything in. `setAside` says why each of the others gave no plan.
 */
export function followTemplates(space: Space, budget: Budget): { followed?: Followed; setAside: string[] } {
  const { catalog, goal, say } = space.situation;
  const setAside: string[] = [];
  let followed: Followed | undefined;
  for (const template of templatesIn(space.situation)) {
    const composed = compose(catalog, template, say);
    if (typeof composed === "string") {
      setAside.push(say.templateSetAside(nameOf(template), composed));
      continue;
    }
    const verifiers = new Set([...composed.capabilityIds].map((id) => catalog.capabilities.get(id)?.verify));
    // Evidence stands in for its source, which is its candidate's capability.
    const problem = without(
      space,
      bounded(space, { also: composed.constraints }),
      ({ id, capability }) =>
        !composed.capabilityIds.has(capability.id) && !verifiers.has(id) && !goal.mandatory.includes(id),
    );
    const outcome = search(problem, budget);
    const { best } = outcome;
    if (best === undefined) {
      setAside.push(say.templateSetAside(nameOf(template), outcome.complete ? say.templateInfeasible : say.outOfTime));
    } else if (followed === undefined || compareFigures(best.figures, followed.best.figures, problem.ranking) < 0) {
      followed = { ...composed, template, problem, outcome, best };
    }
  }
  return { followed, setAside };
}

/** A released template never competes with the catalog's own, whose constraints it would escape. */
function templatesIn({ catalog, goal, conditions }: Situation): readonly PlanTemplate[] {
  const own = templatesFor(catalog, goal.id);
  return own.length > 0 ? own : (conditions.released?.templates.filter((template) => template.goal === goal.id) ?? []);
}
