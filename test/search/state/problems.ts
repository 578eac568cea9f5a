import { readFileSync } from "node:fs";
import { OBJECTIVES } from "../../../src/model/goal.js";
import type { Operator, Problem, Ranking } from "../../../src/planner/search/problem.js";
import { rankingFor } from "../../../src/planner/search/ranking.js";

export function operator(fields: Partial<Operator>): Operator {
  return {
    ...{ needs: [], provides: [], removes: [], after: [], uses: [], resources: [], write: false, unverified: false },
    ...{ latency: 100, cost: 0, risk: 0, confidence: 1, reliability: 1, penalty: 0, modelCalls: 0 },
    ...fields,
  };
}

export function problemOf(operators: readonly Operator[], fields: Partial<Problem>): Problem {
  const mentioned = operators.flatMap(({ needs, provides, removes }) => [...needs, ...provides, ...removes]);
  const facts = mentioned.concat(fields.given ?? [], fields.goal ?? []);
  return {
    factCount: facts.reduce((count, fact) => Math.max(count, fact + 1), 0),
    ...{ operators, given: [], goal: [], mandatory: [], pools: [], maxCost: Infinity, maxLatency: Infinity },
    ranking: rankingFor("COMPLETE_TASK"),
    ...fields,
  };
}

interface PublishedTask {
  capabilities: { requires: string[]; provides: string[]; removes: string[]; cost: number }[];
  goals: [{ given: string[]; achieve: string[] }];
}

export function publishedProblem(path: string, ranking: Ranking): Problem {
  const { capabilities, goals } = JSON.parse(readFileSync(path, "utf8")) as PublishedTask;
  const numbers = new Map<string, number>();
  const numbered = (names: string[]): number[] =>
    names.map((name) => numbers.get(name) ?? numbers.set(name, numbers.size).size - 1);
  const operators = capabilities.map(({ requires, provides, removes, cost }) =>
    operator({ needs: numbered(requires), provides: numbered(provides), removes: numbered(removes), cost }),
  );
  return problemOf(operators, { given: numbered(goals[0].given), goal: numbered(goals[0].achieve), ranking });
}

/** Mulberry32. */
export class Dice {
  constructor(private seed: number) {}

  next(): number {
    this.seed = (this.seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.seed ^ (this.seed >>> 15), 1 | this.seed);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.next() * items.length)] as Item;
  }

  some(items: readonly number[], probability: number): number[] {
    return items.filter(() => this.chance(probability));
  }
}

const FACTS = [0, 1, 2, 3, 4, 5];
const CHOSEN = [0, 1, 2, 3, 4];

function randomOperator(dice: Dice, varied: boolean, limited: boolean): Operator {
  const needs = dice.some(FACTS, 0.2);
  const write = dice.chance(0.4);
  const opens = dice.pick([15, 40]);
  const window = (time: number): number => (time > opens + 20 ? Infinity : Math.max(time, opens));
  return operator({
    needs,
    provides: [...new Set([dice.pick(FACTS), ...dice.some(FACTS, 0.1)])],
    removes: [...new Set([...dice.some(needs, 0.5), ...dice.some(FACTS, 0.12)])],
    write,
    latency: dice.pick([0, 10, 10, 20, 35]),
    cost: dice.pick([0, 0.1, 0.2, 0.3, 1, 2]),
    ...(varied && {
      risk: dice.pick([0, 0, 0, 1, 2, 3]),
      confidence: dice.pick([1, 1, 0.9, 0.7]),
      reliability: dice.pick([1, 1, 0.95, 0.5]),
      unverified: write && dice.chance(0.5),
      penalty: dice.pick([0, 0, 0, 1]),
      modelCalls: dice.pick([0, 0, 1]),
    }),
    ...(limited && {
      uses: dice.some([0, 1], 0.5).map((pool) => ({ pool, units: dice.pick([1, 2]) })),
      resources: dice.some([0], 0.3),
      after: dice.some(CHOSEN, 0.05),
      opensAt: dice.chance(0.1) ? window : undefined,
    }),
  });
}

function randomJudge(dice: Dice): Problem["judge"] {
  const [one, other] = [dice.pick(CHOSEN), dice.pick(CHOSEN)];
  const penalty = dice.pick([1, 2, Infinity]);
  return dice.pick<Problem["judge"]>([
    (_, figures) => (figures.latency > 30 ? penalty : 0),
    (_, figures) => (figures.cost > 1 || figures.confidence < 0.8 ? penalty : 0),
    (used) => (used.includes(one) ? penalty : 0),
    (used) => (used.includes(one) && !used.includes(other) ? penalty : 0),
  ]);
}

/** Draws until some state takes several steps to reach, and makes that state the goal. */
function randomWorld(
  dice: Dice,
  varied: boolean,
  limited: boolean,
): { operators: Operator[]; given: number[]; goal: number[] } {
  const wanted = dice.pick([2, 3, 3, 4]);
  for (;;) {
    const operators = CHOSEN.map(() => randomOperator(dice, varied, limited));
    const given = dice.some(FACTS, 0.3);
    const [goal, distance] = farthestState(operators, given);
    if (distance >= wanted) return { operators, given, goal };
  }
}

function farthestState(operators: readonly Operator[], given: number[]): [facts: number[], distance: number] {
  const states: [number[], number][] = [[given, 0]];
  for (const [state, distance] of states) {
    for (const { needs, removes, provides } of operators) {
      if (!needs.every((fact) => state.includes(fact))) continue;
      const next = FACTS.filter((fact) => provides.includes(fact) || (state.includes(fact) && !removes.includes(fact)));
      if (!states.some(([seen]) => next.every((fact) => seen.includes(fact)))) states.push([next, distance + 1]);
    }
  }
  return states.at(-1) as [number[], number];
}

/** Five operators over six facts, and perhaps a verifier, with a random choice of everything that a problem can ask. */
export function randomProblem(seed: number): Problem {
  const dice = new Dice(seed);
  const [varied, limited] = [dice.chance(0.5), dice.chance(0.5)];
  const { operators, given, goal } = randomWorld(dice, varied, limited);
  const writes = operators.filter(({ write }) => write);
  if (writes.length > 0 && dice.chance(0.3)) {
    operators.push(operator({ needs: dice.some(FACTS, 0.1), provides: dice.some(FACTS, 0.1), latency: 10 }));
    const verifier = dice.pick([...operators.keys()].filter((index) => !operators[index]?.write));
    for (const write of writes.slice(0, 2)) write.verifier = verifier;
  }
  const weights = { latency: dice.pick([0, 0.05]), cost: 1, risk: dice.pick([0, 1]), confidence: dice.pick([0, 2]) };
  return problemOf(operators, {
    factCount: FACTS.length,
    given,
    goal: dice.chance(0.1) ? dice.some(FACTS, 0.5) : goal,
    mandatory: dice.chance(0.2) ? [[...new Set([dice.pick(CHOSEN), ...dice.some(CHOSEN, 0.1)])]] : [],
    pools: [
      { capacity: dice.pick([2, 3]), budget: false },
      { capacity: dice.pick([3, 6]), budget: true },
    ],
    maxCost: dice.pick([Infinity, Infinity, Infinity, 0.6, 2.3]),
    maxLatency: dice.pick([Infinity, Infinity, Infinity, 35, 50]),
    ranking: rankingFor(dice.pick(OBJECTIVES), weights),
    judge: dice.chance(0.3) ? randomJudge(dice) : undefined,
  });
}
