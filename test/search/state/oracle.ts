import { figuresOf } from "../../../src/planner/search/figures.js";
import type { Figures, Operator, Problem } from "../../../src/planner/search/problem.js";
import { compareFigures } from "../../../src/planner/search/ranking.js";

type Edge = readonly [earlier: number, later: number];

/** How often one operator may appear in a plan. */
export const MAX_USES = 2;

interface Need {
  fact: number;
  /** A position in the sequence, or its length for the goal. */
  consumer: number;
}

/** The best figures of any plan of at most `maxSteps`: every sequence, choice of suppliers and order of placing. */
export function exhaustiveBest(problem: Problem, maxSteps: number): Figures | undefined {
  let best: Figures | undefined;
  for (const sequence of sequences(problem, [], new Set(problem.given), maxSteps)) {
    const steps = sequence.map((index) => problem.operators[index] as Operator);
    const ifBetter = (latency: number): Figures | undefined => {
      const figures = judged(problem, sequence, figuresOf(steps, latency));
      return figures && (!best || compareFigures(figures, best, problem.ranking) < 0) ? figures : undefined;
    };
    if (!ifBetter(0)) continue;
    for (const edges of orderings(problem, sequence, steps)) {
      if (ifBetter(criticalPath(steps, edges))) best = ifBetter(shortest(problem, steps, edges, new Map())) ?? best;
    }
  }
  return best;
}

export function judged(problem: Problem, used: readonly number[], figures: Figures): Figures | undefined {
  if (figures.latency === Infinity || figures.latency > problem.maxLatency) return undefined;
  const penalty = problem.judge?.(used, figures) ?? 0;
  const allowed = penalty < Infinity && figures.cost <= problem.maxCost + 1e-9;
  return allowed ? { ...figures, soft: figures.soft + penalty } : undefined;
}

export function unitsIn(steps: readonly Operator[], pool: number): number {
  return steps.flatMap(({ uses }) => uses).reduce((sum, use) => sum + (use.pool === pool ? use.units : 0), 0);
}

function* sequences(problem: Problem, sequence: number[], facts: Set<number>, left: number): Generator<number[]> {
  const steps = sequence.map((index) => problem.operators[index] as Operator);
  if (problem.pools.some(({ budget, capacity }, pool) => budget && unitsIn(steps, pool) > capacity)) return;
  if (problem.goal.every((fact) => facts.has(fact))) yield sequence;
  if (left === 0) return;
  for (const [index, { needs, removes, provides }] of problem.operators.entries()) {
    if (!needs.every((fact) => facts.has(fact))) continue;
    if (sequence.filter((used) => used === index).length === MAX_USES) continue;
    const next = new Set([...[...facts].filter((fact) => !removes.includes(fact)), ...provides]);
    yield* sequences(problem, [...sequence, index], next, left - 1);
  }
}

/** Every way to pair each verified write with a later verifier. */
function* pairings(sequence: number[], steps: Operator[], pairs: Edge[]): Generator<Edge[]> {
  const isFree = (at: number): boolean => !pairs.flat().includes(at);
  const write = steps.findIndex((step, at) => step.verifier !== undefined && isFree(at));
  if (write < 0) {
    yield pairs;
    return;
  }
  for (let at = write + 1; at < steps.length && sequence[at] !== sequence[write]; at++) {
    if (sequence[at] !== steps[write]?.verifier || !isFree(at)) continue;
    yield* pairings(sequence, steps, [...pairs, [write, at]]);
  }
}

/** A verifier that reads nothing of its write's is a mere check: it supplies nothing and meets no `mandatory`. */
export function isMereCheck(verifier: Operator, write: Operator | undefined): boolean {
  return write !== undefined && !verifier.needs.some((fact) => write.provides.includes(fact));
}

function* orderings(problem: Problem, sequence: number[], operators: Operator[]): Generator<Edge[]> {
  for (const pairs of pairings(sequence, operators, [])) {
    const writeOf = (at: number): number => pairs.find(([, verifier]) => verifier === at)?.[0] ?? -1;
    const counts = operators.map((step, at) => !isMereCheck(step, operators[writeOf(at)]));
    const steps = operators.map((step, at) => (counts[at] ? step : { ...step, provides: [] }));
    const meets = (at: number, group: readonly number[]): boolean =>
      counts[at] === true && group.includes(sequence[at] ?? -1);
    if (!problem.mandatory.every((group) => steps.some((_, at) => meets(at, group)))) continue;

    const edges = [...pairs];
    const needs = [...steps.map((step) => step.needs), problem.goal].flatMap((facts, consumer) =>
      facts.map((fact) => ({ fact, consumer })),
    );
    for (const [write, consumer] of pairs) {
      needs.push(...(steps[write] as Operator).provides.map((fact) => ({ fact, consumer })));
      const again = sequence.indexOf(sequence[write] as number, write + 1);
      if (again >= 0) edges.push([consumer, again]);
    }
    const leads: Edge[] = [];
    for (const [first, index] of sequence.entries()) {
      const isMandatoryRead = !steps[first]?.write && meets(first, problem.mandatory.flat());
      for (const [later, step] of steps.entries()) {
        const named = step.after.includes(index) && ![sequence[later], sequence[writeOf(later)]].includes(index);
        if (named) (writeOf(first) < 0 ? edges : leads).push([first, later]);
        if (isMandatoryRead && step.write) leads.push([first, later]);
      }
    }
    if (edges.some(([first, later]) => first > later)) continue;
    for (const linked of linkings(problem, steps, needs, edges)) yield withLeads(linked, leads);
  }
}

/** Each distinct set of edges that some choice of suppliers, with its protection from removers, leads to. */
function linkings(problem: Problem, steps: Operator[], needs: Need[], edges: Edge[]): Edge[][] {
  const isReal = ([earlier, later]: Edge): boolean => earlier >= 0 && later < steps.length && earlier !== later;
  let choices = [edges];
  for (const need of needs) {
    const ways = waysToSupply(problem, steps, need).map((way) => way.filter(isReal));
    const extended = choices.flatMap((choice) => ways.map((way) => [...choice, ...way]));
    choices = [...new Map(extended.map((choice) => [[...new Set(choice.map(String))].sort().join(), choice])).values()];
  }
  return choices;
}

function waysToSupply(problem: Problem, steps: Operator[], { fact, consumer }: Need): Edge[][] {
  const removers = [...steps.keys()].filter((at) => steps[at]?.removes.includes(fact));
  const ways: Edge[][] = [];
  for (let supplier = -1; supplier < consumer; supplier++) {
    if (!(steps[supplier]?.provides ?? problem.given).includes(fact)) continue;
    if (removers.some((at) => at > supplier && at < consumer)) continue;
    ways.push([
      [supplier, consumer],
      ...removers.map((at): Edge => (at <= supplier ? [at, supplier] : [consumer, at])),
    ]);
  }
  return ways;
}

/** Adds each lead that does not go against a dependency. */
function withLeads(linked: Edge[], leads: Edge[]): Edge[] {
  const edges = [...linked];
  const precedes = (a: number, b: number): boolean =>
    edges.some(([from, to]) => to === b && (from === a || precedes(a, from)));
  for (const [first, later] of leads) if (!precedes(later, first)) edges.push([first, later]);
  return edges;
}

function criticalPath(steps: Operator[], edges: Edge[]): number {
  const ends = steps.map(() => 0);
  for (const _ of steps) {
    steps.forEach((step, at) => {
      const ready = edges.reduce((time, [from, to]) => Math.max(time, to === at ? (ends[from] as number) : 0), 0);
      ends[at] = (step.opensAt?.(ready) ?? ready) + step.latency;
    });
  }
  return Math.max(0, ...ends);
}

/** Places the steps in every order of their starts, each as early as it can. */
function shortest(problem: Problem, steps: Operator[], edges: Edge[], starts: Map<number, number>): number {
  const endOf = (at: number): number => (starts.get(at) ?? Infinity) + (steps[at] as Operator).latency;
  const ends = [...starts.keys()].map(endOf);
  if (starts.size === steps.length) return Math.max(0, ...ends);
  let best = Infinity;
  for (const [at, step] of steps.entries()) {
    if (starts.has(at)) continue;
    const ready = Math.max(0, ...starts.values(), ...edges.filter(([, to]) => to === at).map(([from]) => endOf(from)));
    if (ready === Infinity) continue;
    const times = [ready, ...ends.filter((end) => end > ready)].map((time) => step.opensAt?.(time) ?? time);
    const runningAt = (time: number): Operator[] =>
      steps.filter((_, other) => starts.has(other) && endOf(other) > time);
    const start = Math.min(...times.filter((time) => fits(problem, step, runningAt(time))));
    if (start < Infinity) best = Math.min(best, shortest(problem, steps, edges, new Map(starts).set(at, start)));
  }
  return best;
}

export function fits(problem: Problem, step: Operator, running: readonly Operator[]): boolean {
  const conflicts = (other: Operator): boolean =>
    (step.write || other.write) && step.resources.some((resource) => other.resources.includes(resource));
  const overflows = problem.pools.some(
    ({ budget, capacity }, pool) => !budget && step.latency > 0 && unitsIn([step, ...running], pool) > capacity,
  );
  return !overflows && !running.some(conflicts);
}
