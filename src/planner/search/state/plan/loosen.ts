import type { Problem, SolutionStep } from "../../problem.js";
import type { Tick } from "../task/meter.js";
import type { Task } from "../task/task.js";
import { linkSteps, type Suppliers } from "./causal-links.js";
import { ancestorsOf, type Precedence, topologicalOrder, transitiveReduction } from "./precedence.js";
import type { TimedStep } from "./timed-step.js";

export interface LoosePlan {
  steps: Omit<SolutionStep, "start" | "waitsFor">[];
  goalSuppliers: number[];
}

/** Turns a valid sequence into a DAG whose every order, and every overlap, is valid too. */
export function loosen(problem: Problem, task: Task, sequence: readonly TimedStep[], tick: Tick): LoosePlan {
  const { precedence, suppliers, goalSuppliers } = linkSteps(task, sequence, tick);
  putLeadersFirst(sequence, precedence);
  const order = topologicalOrder(precedence);
  const places = new Map(order.map((step, place) => [step, place]));
  const placeOf = (step: number | undefined): number => places.get(step ?? -1) ?? -1;
  const supplied = (facts: readonly number[], links: Suppliers): number[] =>
    facts.map((fact) => placeOf(links.get(task.factOf[fact] as number)));
  const direct = transitiveReduction(order.map((step) => [...(precedence[step] ?? [])].map(placeOf)));

  const steps = order.map((step, place) => {
    tick();
    const { operator, source, unchecked } = (sequence[step] as TimedStep).action;
    const links = suppliers[step] as Suppliers;
    const sources = supplied(source.needs, links);
    const verifies = placeOf(links.get(unchecked ?? -1));
    const earlier = new Set([...sources, verifies, ...(direct[place] as number[])]);
    const dependsOn = [...earlier].filter((other) => other >= 0).sort((a, b) => a - b);
    return { operator, suppliers: sources, dependsOn, ...(verifies >= 0 && { verifies }) };
  });
  return { steps, goalSuppliers: supplied(problem.goal, goalSuppliers) };
}

/** A mandatory read leads every write, and a verifier the steps that name it in `after`, unless it depends on them. */
function putLeadersFirst(sequence: readonly TimedStep[], precedence: Precedence): void {
  const named = new Set(sequence.flatMap(({ action }) => action.source.after));
  sequence.forEach(({ action: { operator, mandatoryRead, unchecked } }, leader) => {
    const isNamedVerifier = unchecked !== undefined && named.has(operator);
    if (!mandatoryRead && !isNamedVerifier) return;
    const ancestors = ancestorsOf(precedence, leader);
    sequence.forEach(({ action }, step) => {
      const namesIt = isNamedVerifier && action.operator !== operator && action.source.after.includes(operator);
      if ((namesIt || (mandatoryRead && action.source.write)) && !ancestors.has(step)) precedence[step]?.add(leader);
    });
  });
}
