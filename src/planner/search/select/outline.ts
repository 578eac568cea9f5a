import type { Budget, Operator } from "../problem.js";
import type { Action, Fact, Task } from "../reduce/task.js";
import { projectOf } from "../schedule/project.js";
import { cannotEndBy } from "../schedule/shortest.js";
import { isOneStep } from "./deadlines.js";
import type { Node } from "./propagate.js";

/**
 * Schedules an outline of every plan below a node: the included actions, and for each landmark a step that asks no
 * more than any of its candidates. If the outline cannot meet the deadline, no such plan can.
 */
export function outlineIsLate(task: Task, node: Node, budget: Budget): boolean {
  const groups: (readonly Action[])[] = [];
  const places = new Map<Action, number>();
  const add = (group: readonly Action[]): void => {
    // One action must not stand for two steps.
    if (group.length === 0 || group.some((action) => places.has(action))) return;
    for (const action of group) places.set(action, groups.length);
    groups.push(group);
  };
  if (!budget.spend(40 * node.actions.length)) return false;
  for (const action of node.actions) if (action.status === "in") add([action]);
  for (const { candidates } of node.landmarks) add(candidates.filter((action) => action.status !== "out"));

  /** The step that is sure to supply a fact: it stands for all its providers, and a plan holds only one of them. */
  const supplierOf = (fact: Fact): number[] => {
    const live = fact.providers.filter((provider) => provider.status !== "out");
    const place = live[0] && places.get(live[0]);
    if (place === undefined || live.some((provider) => places.get(provider) !== place)) return [];
    return isOneStep(groups[place] ?? []) ? [place] : [];
  };
  const steps = groups.map((group) => {
    const needs = (group[0] as Action).needs.filter((fact) => group.every((action) => action.needs.includes(fact)));
    return { operator: group.map((action) => action.operator).reduce(leastOf), dependsOn: needs.flatMap(supplierOf) };
  });
  const project = projectOf(task.problem, steps);
  return !project || cannotEndBy(project, node.deadline, budget);
}

function leastOf(a: Operator, b: Operator): Operator {
  return {
    ...a,
    latency: Math.min(a.latency, b.latency),
    write: a.write && b.write,
    resources: a.resources.filter((resource) => b.resources.includes(resource)),
    uses: a.uses.map(({ pool, units }) => ({
      pool,
      units: Math.min(units, b.uses.find((use) => use.pool === pool)?.units ?? 0),
    })),
    opensAt: undefined,
  };
}
