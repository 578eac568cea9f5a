import { isDeepStrictEqual } from "node:util";
import { figuresOf } from "../../../src/planner/search/figures.js";
import type { Operator, Problem, Solution, SolutionStep } from "../../../src/planner/search/problem.js";
import { compareFigures } from "../../../src/planner/search/ranking.js";
import { fits, isMereCheck, judged, unitsIn } from "./oracle.js";
import { Dice } from "./problems.js";

type Step = SolutionStep & { source: Operator; end: number; ancestors: Set<number> };

const INTERLEAVINGS = 20;

/** Everything that is wrong with a plan, judged without the search's own code. */
export function faultsOf(problem: Problem, solution: Solution): string[] {
  const steps: Step[] = [];
  for (const step of solution.steps) {
    if (step.dependsOn.some((other) => other >= steps.length)) return ["a step depends on a later one"];
    const source = problem.operators[step.operator] as Operator;
    const ancestors = new Set(step.dependsOn.flatMap((other) => [other, ...(steps[other] as Step).ancestors]));
    steps.push({ ...step, source, end: step.start + source.latency, ancestors });
  }
  const dice = new Dice(1);
  return [
    ...Array.from({ length: INTERLEAVINGS }, () => [...executionFaults(problem, steps, dice)]).flat(),
    ...steps.flatMap((step, at) => [...orderFaults(problem, steps, step, at), ...timeFaults(problem, steps, step)]),
    ...planFaults(problem, steps, solution),
  ];
}

/** Starts and ends steps at random as the DAG allows. A step's needs must hold for as long as it runs. */
function* executionFaults(problem: Problem, steps: Step[], dice: Dice): Generator<string> {
  const facts = new Set(problem.given);
  const running = new Set<number>();
  const done = new Set<number>();
  while (done.size < steps.length) {
    const ready = [...steps.keys()].filter((at) => !done.has(at) && steps[at]?.dependsOn.every((d) => done.has(d)));
    const at = dice.pick(ready);
    const { needs, removes, provides } = (steps[at] as Step).source;
    if (!needs.every((fact) => facts.has(fact))) yield `step ${at} lacks a fact`;
    if (!running.delete(at)) {
      running.add(at);
      continue;
    }
    const isInUse = (fact: number): boolean => [...running].some((other) => steps[other]?.source.needs.includes(fact));
    if (removes.some(isInUse)) yield `step ${at} removes a fact that is in use`;
    for (const fact of removes) facts.delete(fact);
    for (const fact of provides) facts.add(fact);
    done.add(at);
  }
  if (!problem.goal.every((fact) => facts.has(fact))) yield "the goal is missed";
}

function* orderFaults(problem: Problem, steps: Step[], step: Step, at: number): Generator<string> {
  const { source } = step;
  if (!supplies(problem, steps, step.suppliers, source.needs)) yield `step ${at} has a wrong supplier`;
  const direct = [...step.suppliers, step.verifies ?? -1];
  if (direct.some((other) => other >= 0 && !step.dependsOn.includes(other))) yield `step ${at} may run too soon`;
  const checks = steps.filter((other) => other.verifies === at).map((other) => other.operator);
  if (!isDeepStrictEqual(checks, source.verifier === undefined ? [] : [source.verifier])) yield `${at} is unverified`;
  const write = steps[step.verifies ?? -1];
  const isMandatoryRead =
    !source.write && !isMereCheck(source, write?.source) && problem.mandatory.flat().includes(step.operator);
  for (const [index, other] of steps.entries()) {
    if (step.ancestors.has(index)) continue;
    const isExcused =
      [step.operator, write?.operator].includes(other.operator) ||
      (other.verifies !== undefined && other.ancestors.has(at));
    if (source.after.includes(other.operator) && !isExcused) yield `step ${at} ignores after`;
    if (isMandatoryRead && other.source.write && !other.ancestors.has(at)) yield `write ${index} may beat ${at}`;
  }
}

function* timeFaults(problem: Problem, steps: Step[], step: Step): Generator<string> {
  const { start, source } = step;
  if (step.dependsOn.some((other) => (steps[other] as Step).end > start)) yield "a step starts early";
  if ((source.opensAt?.(start) ?? start) !== start) yield "a step starts outside its window";
  const running = steps.filter((other) => other !== step && other.end > start && other.start <= start);
  const overlapping = running.filter((other) => other.start < step.end).map((other) => other.source);
  if (!fits(problem, source, overlapping)) yield "a pool or a resource is overused";
}

function* planFaults(problem: Problem, steps: Step[], solution: Solution): Generator<string> {
  const used = steps.map((step) => step.operator);
  const sources = steps.map((step) => step.source);
  if (!supplies(problem, steps, solution.goalSuppliers, problem.goal)) yield "the goal has a wrong supplier";
  if (!problem.mandatory.every((group) => group.some((index) => used.includes(index)))) yield "mandatory is missing";
  if (problem.pools.some(({ budget, capacity }, pool) => budget && unitsIn(sources, pool) > capacity))
    yield "overspent";
  const figures = judged(problem, used, figuresOf(sources, Math.max(0, ...steps.map((step) => step.end))));
  if (!figures) yield "a bound or a hard constraint is broken";
  else if (compareFigures(figures, solution.figures, problem.ranking) !== 0) yield "the figures are wrong";
}

function supplies(problem: Problem, steps: Step[], suppliers: readonly number[], facts: readonly number[]): boolean {
  const providedBy = (at: number): readonly number[] =>
    at === -1 ? problem.given : (steps[at]?.source.provides ?? []);
  return facts.every((fact, position) => providedBy(suppliers[position] as number).includes(fact));
}
