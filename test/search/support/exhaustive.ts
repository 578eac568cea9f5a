// A naive second implementation: every set of operators, every choice of suppliers, every order. Times are whole.
import type { Figures, Operator, Problem } from "../../../src/planner/search/problem.js";

export interface Step {
  id: number;
  operator: Operator;
  /** The index of the write that it checks. */
  verifies?: number;
}

const HORIZON = 80;

export function bestFigures(problem: Problem): Figures | undefined {
  let best: Figures | undefined;
  for (let mask = 0; mask < 2 ** problem.operators.length; mask++) {
    const steps = stepsOf(problem, mask);
    const slowest = Math.max(0, ...steps.map(({ operator }) => operator.latency));
    const atBest = admittedFigures({ ...problem, judge: undefined }, steps, slowest);
    if (!atBest || (best && !isBetter(keyOf(problem, atBest), keyOf(problem, best)))) continue;
    const figures = figuresOfSet(problem, steps);
    if (figures && (!best || isBetter(keyOf(problem, figures), keyOf(problem, best)))) best = figures;
  }
  return best;
}

/** The ranking as a list of numbers, lower first. */
export function keyOf({ ranking }: Problem, figures: Figures): number[] {
  const { critical, high, medium, confidence, latency, cost } = figures;
  const weights = ranking.weights ?? { latency: 0, cost: 0, risk: 0, confidence: 0 };
  const weighted =
    weights.latency * latency +
    weights.cost * cost +
    weights.risk * (9 * critical + 3 * high + medium) +
    weights.confidence * (1 - confidence);
  const risk = critical * 10_000 + high * 100 + medium;
  const values = { ...figures, risk, weighted, confidence: 1 - confidence, reliability: figures.reliabilityBand };
  return ranking.order.map((criterion) => Math.round(values[criterion] * 1e6) / 1e6);
}

function isBetter(a: number[], b: number[]): boolean {
  return (a.map((value, index) => value - (b[index] as number)).find((difference) => difference !== 0) ?? 0) < 0;
}

function stepsOf({ operators }: Problem, mask: number): Step[] {
  const steps: Step[] = [];
  for (const [id, operator] of operators.entries()) {
    if (!(mask & (1 << id))) continue;
    steps.push({ id, operator });
    if (operator.verifier === undefined) continue;
    steps.push({
      id: operator.verifier,
      operator: operators[operator.verifier] as Operator,
      verifies: steps.length - 1,
    });
  }
  return steps;
}

export function countsAsMandatory(steps: readonly Step[], { operator, verifies }: Step): boolean {
  return verifies === undefined || operator.needs.some((fact) => steps[verifies]?.operator.provides.includes(fact));
}

/** The figures of these steps at this latency, or undefined if a bound, a budget or the judge rules them out. */
export function admittedFigures(problem: Problem, steps: readonly Step[], latency: number): Figures | undefined {
  const sum = (of: (operator: Operator) => number | boolean): number =>
    steps.reduce((total, { operator }) => total + Number(of(operator)), 0);
  const reliability = Math.min(1, ...steps.map(({ operator }) => operator.reliability));
  const figures = {
    critical: sum(({ risk }) => risk === 3),
    high: sum(({ risk }) => risk === 2),
    medium: sum(({ risk }) => risk === 1),
    confidence: Math.min(1, ...steps.map(({ operator }) => operator.confidence)),
    unverified: sum(({ unverified }) => unverified),
    reliabilityBand: Number(reliability < 0.99) + Number(reliability < 0.9),
    soft: sum(({ penalty }) => penalty),
    latency,
    work: sum((operator) => operator.latency),
    cost: sum(({ cost }) => cost),
    modelCalls: sum(({ modelCalls }) => modelCalls),
    steps: steps.length,
  };
  const overspent = problem.pools.some(({ budget, capacity }, pool) =>
    budget
      ? sum((operator) => unitsOf(operator, pool)) > capacity
      : steps.some((step) => unitsOf(step.operator, pool) > capacity),
  );
  if (overspent || figures.cost > problem.maxCost + 1e-9 || latency > problem.maxLatency) return undefined;
  const ids = steps.map(({ id }) => id);
  const soft = figures.soft + (problem.judge?.(ids, figures) ?? 0);
  return soft < Infinity ? { ...figures, soft } : undefined;
}

export function unitsOf(operator: Operator, pool: number): number {
  return operator.uses.find((use) => use.pool === pool)?.units ?? 0;
}

export function conflict(a: Operator, b: Operator): boolean {
  return (a.write || b.write) && a.resources.some((resource) => b.resources.includes(resource));
}

function figuresOfSet(problem: Problem, steps: Step[]): Figures | undefined {
  const eligible = [...steps.keys()].filter((index) => countsAsMandatory(steps, steps[index] as Step));
  const providers = (facts: readonly number[]): number[][] =>
    [...new Set(facts)]
      .filter((fact) => !problem.given.includes(fact))
      .map((fact) => [...steps.keys()].filter((index) => steps[index]?.operator.provides.includes(fact)));
  const members = problem.mandatory.map((group) => eligible.filter((index) => group.includes(steps[index]?.id ?? -1)));
  const roots = [...providers(problem.goal), ...members];
  if (roots.some((options) => options.length === 0)) return undefined;
  const options = steps.map(({ operator }) => providers(operator.needs));

  // Each step must provide something that the plan needs.
  const justified = new Set(roots.flat());
  for (const index of justified) {
    for (const other of options[index]?.flat() ?? []) justified.add(other);
    if (steps[index + 1]?.verifies === index) justified.add(index + 1);
  }
  if (justified.size < steps.length) return undefined;

  let latency = Infinity;
  for (const suppliers of acyclicChoices(options)) {
    const graph = withOrder(steps, suppliers, members.flat());
    latency = Math.min(latency, shortest(problem, steps, graph, new Map()));
  }
  return latency < Infinity ? admittedFigures(problem, steps, latency) : undefined;
}

/** Every way to give each step a supplier for each need, as lists of suppliers by step. */
function acyclicChoices(options: number[][][]): number[][][] {
  let graphs: number[][][] = [[]];
  for (const [index, own] of options.entries()) {
    const longer = graphs.flatMap((graph) => product(own).map((suppliers) => [...graph, suppliers]));
    graphs = longer.filter((graph) => !ancestorsIn(graph, index).has(index));
  }
  return graphs;
}

function product<Item>(lists: Item[][]): Item[][] {
  return lists.reduce<Item[][]>((all, list) => all.flatMap((some) => list.map((item) => [...some, item])), [[]]);
}

export function ancestorsIn(graph: readonly (readonly number[])[], index: number): Set<number> {
  const ancestors = new Set(graph[index]);
  for (const ancestor of ancestors) for (const first of graph[ancestor] ?? []) ancestors.add(first);
  return ancestors;
}

function withOrder(steps: Step[], suppliers: number[][], mandatory: number[]): number[][] {
  const names = (step: Step, other: Step): boolean => step.id !== other.id && step.operator.after.includes(other.id);
  const graph = steps.map((step, index) => [
    ...(suppliers[index] ?? []),
    ...(step.verifies === undefined ? [] : [step.verifies]),
    ...steps.flatMap((other, first) => (other.verifies === undefined && names(step, other) ? [first] : [])),
  ]);
  for (const [first, leader] of steps.entries()) {
    for (const [second, step] of steps.entries()) {
      const asRead = mandatory.includes(first) && !leader.operator.write && step.operator.write;
      const asVerifier = leader.verifies !== undefined && names(step, leader);
      if ((asRead || asVerifier) && !ancestorsIn(graph, first).has(second)) graph[second]?.push(first);
    }
  }
  return graph;
}

function shortest(problem: Problem, steps: Step[], graph: number[][], starts: Map<number, number>): number {
  const operatorOf = (index: number): Operator => (steps[index] as Step).operator;
  const endOf = (index: number): number => (starts.get(index) ?? Infinity) + operatorOf(index).latency;
  if (starts.size === steps.length) return Math.max(0, ...[...starts.keys()].map(endOf));
  const fits = (operator: Operator, start: number): boolean => {
    if ((operator.opensAt?.(start) ?? start) !== start) return false;
    const overlapping = [...starts].filter(([other, from]) => from < start + operator.latency && start < endOf(other));
    if (overlapping.some(([other]) => conflict(operator, operatorOf(other)))) return false;
    for (let time = start; time < start + operator.latency; time++) {
      const running = overlapping.filter(([other, from]) => from <= time && time < endOf(other));
      for (const { pool, units } of operator.uses) {
        const used = running.reduce((sum, [other]) => sum + unitsOf(operatorOf(other), pool), units);
        if (!problem.pools[pool]?.budget && used > (problem.pools[pool]?.capacity ?? 0)) return false;
      }
    }
    return true;
  };
  const readyAt = (index: number): number => Math.max(0, ...(graph[index] ?? []).map(endOf));
  const eligible = [...steps.keys()].filter((index) => !starts.has(index) && readyAt(index) < Infinity);
  // A step that shares nothing is in nobody's way, so its place in the order does not matter.
  const harmless = eligible.find((index) => !shares(problem, operatorOf(index)));
  let best = Infinity;
  for (const index of harmless === undefined ? eligible : [harmless]) {
    let start = readyAt(index);
    while (start < HORIZON && !fits(operatorOf(index), start)) start++;
    if (start >= HORIZON) return Infinity;
    best = Math.min(best, shortest(problem, steps, graph, new Map([...starts, [index, start]])));
  }
  return best;
}

function shares(problem: Problem, { uses, resources }: Operator): boolean {
  return resources.length > 0 || uses.some(({ pool }) => !problem.pools[pool]?.budget);
}
