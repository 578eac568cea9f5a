import { operatorAt } from "../figures.js";
import type { Budget, Operator, Problem } from "../problem.js";
import { atMost } from "../tolerance.js";

export interface Relevance {
  /** Ascending: those that can be reached and could serve the goal or a mandatory group. */
  readonly operators: readonly number[];
  /** By fact: 1 if it is given. */
  readonly given: Uint8Array;
  /** One of them removes a fact that is needed, so the order of steps decides what holds. */
  readonly changesState: boolean;
}

/** Linear in the size of the problem. Undefined if the budget ends. */
export function findRelevant(problem: Problem, budget: Budget): Relevance | undefined {
  const given = new Uint8Array(problem.factCount);
  for (const fact of problem.given) given[fact] = 1;
  const reachable = findReachable(problem, given, budget);
  const providers = reachable && indexProviders(problem, reachable, given, budget);
  if (!reachable || !providers) return undefined;

  const needed = new Uint8Array(problem.factCount);
  const taken = new Set<number>();
  const take = (index: number): void => {
    const { verifier } = operatorAt(problem, index);
    if (verifier === undefined || reachable.has(verifier)) taken.add(index);
  };
  const need = (fact: number): void => {
    if (needed[fact]) return;
    needed[fact] = 1;
    for (const index of providers.get(fact) ?? []) take(index);
  };
  for (const fact of problem.goal) need(fact);
  for (const group of problem.mandatory) for (const index of group) if (reachable.has(index)) take(index);
  const removed: (readonly number[])[] = [];
  for (const index of taken) {
    const operator = operatorAt(problem, index);
    const verifier = operator.verifier === undefined ? undefined : operatorAt(problem, operator.verifier);
    for (const step of verifier ? [operator, verifier] : [operator]) {
      if (!budget.spend(4 + step.needs.length)) return undefined;
      for (const fact of step.needs) need(fact);
      if (step.removes.length > 0) removed.push(step.removes);
    }
  }
  const changesState = removed.some((facts) => facts.some((fact) => needed[fact]));
  return { operators: [...taken].sort((a, b) => a - b), given, changesState };
}

/** Each operator waits in the list of one need that it lacks, so most of a large catalog is looked at once. */
function findReachable(problem: Problem, given: Uint8Array, budget: Budget): Set<number> | undefined {
  const count = problem.operators.length;
  const holds = given.slice();
  const firstWaiting = new Int32Array(problem.factCount).fill(-1);
  const nextWaiting = new Int32Array(count);
  const needsMet = new Int32Array(count);
  const operators = new Set<number>();
  const advance = (index: number): void => {
    const operator = problem.operators[index] as Operator;
    const { needs } = operator;
    let met = needsMet[index] as number;
    while (met < needs.length && holds[needs[met] as number]) met++;
    if (met === needs.length) {
      if (fitsAlone(problem, operator)) operators.add(index);
      return;
    }
    const lacking = needs[met] as number;
    needsMet[index] = met;
    nextWaiting[index] = firstWaiting[lacking] as number;
    firstWaiting[lacking] = index;
  };
  for (let index = 0; index < count; index++) {
    if (index % 256 === 0 && !budget.spend(Math.min(256, count - index))) return undefined;
    advance(index);
  }
  for (const index of operators) {
    const { provides } = operatorAt(problem, index);
    if (!budget.spend(2 + provides.length)) return undefined;
    for (const fact of provides) {
      if (holds[fact]) continue;
      holds[fact] = 1;
      for (let waiting = firstWaiting[fact] as number; waiting >= 0; ) {
        const next = nextWaiting[waiting] as number;
        advance(waiting);
        waiting = next;
      }
    }
  }
  return operators;
}

function fitsAlone(problem: Problem, operator: Operator): boolean {
  if (operator.cost > atMost(problem.maxCost) || operator.latency > atMost(problem.maxLatency)) return false;
  return operator.uses.every(({ pool, units }) => units <= atMost(problem.pools[pool]?.capacity ?? 0));
}

function indexProviders(
  problem: Problem,
  operators: Iterable<number>,
  given: Uint8Array,
  budget: Budget,
): Map<number, number[]> | undefined {
  const providers = new Map<number, number[]>();
  for (const index of operators) {
    const { provides } = operatorAt(problem, index);
    if (!budget.spend(2 + 2 * provides.length)) return undefined;
    for (const fact of provides) {
      if (given[fact]) continue;
      const list = providers.get(fact);
      if (list) list.push(index);
      else providers.set(fact, [index]);
    }
  }
  return providers;
}
