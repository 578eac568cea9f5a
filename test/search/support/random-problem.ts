import fc from "fast-check";
import { OBJECTIVES } from "../../../src/model/goal.js";
import type { Operator, Problem } from "../../../src/planner/search/problem.js";
import { rankingFor } from "../../../src/planner/search/ranking.js";
import { operator } from "./problems.js";

const FEATURES = [
  "quality",
  "bounds",
  "judge",
  "pools",
  "budgets",
  "resources",
  "after",
  "verifiers",
  "mandatory",
  "windows",
] as const;
export type Feature = (typeof FEATURES)[number];

const FACTS = 6;
const upTo = (max: number): fc.Arbitrary<number> => fc.noBias(fc.nat(max));
const oneOf = <Value>(...values: Value[]): fc.Arbitrary<Value> => fc.noBias(fc.constantFrom(...values));
const someOf = (max: number, minLength: number, maxLength: number): fc.Arbitrary<number[]> =>
  fc.noBias(fc.uniqueArray(upTo(max), { minLength, maxLength }));

function rawOperator(count: number) {
  return fc.record({
    needs: someOf(FACTS - 1, 0, 2),
    provides: someOf(FACTS - 1, 1, 3),
    latency: upTo(5),
    cost: oneOf(0, 0, 0.1, 0.2, 0.3, 1, 1, 2),
    write: oneOf(false, false, true),
    quality: fc.record({
      risk: oneOf(0, 0, 0, 0, 1, 1, 2, 3),
      confidence: oneOf(1, 1, 1, 0.95, 0.8),
      reliability: oneOf(1, 1, 0.99, 0.9, 0.5),
      penalty: oneOf(0, 0, 0, 1, 0.5),
      modelCalls: oneOf(0, 0, 1),
    }),
    units: fc.tuple(upTo(3), oneOf(0, 0, 1, 2), upTo(3)),
    resources: someOf(1, 0, 2),
    after: someOf(count - 1, 0, 1),
    verifier: upTo(count),
    window: oneOf(undefined, undefined, undefined, { from: 3, to: Infinity }, { from: 0, to: 3 }, { from: 2, to: 7 }),
  });
}

function rawProblem(count: number) {
  return fc.record({
    operators: fc.array(rawOperator(count), { minLength: count, maxLength: count }),
    given: someOf(1, 0, 2),
    goal: someOf(FACTS - 1, 1, 4),
    objective: oneOf(...OBJECTIVES),
    weights: fc.record({
      latency: oneOf(0, 0.3, 1),
      cost: oneOf(0, 1, 4),
      risk: oneOf(0, 0.5),
      confidence: oneOf(0, 10),
    }),
    maxCost: oneOf(Infinity, 0.3, 1.3, 2, 3),
    maxLatency: oneOf(Infinity, 4, 6, 9),
    mandatory: fc.noBias(fc.array(someOf(count - 1, 1, 2), { minLength: 1, maxLength: 2 })),
    rules: fc.array(fc.record({ kind: upTo(5), value: upTo(count - 1), penalty: oneOf(1, 2, Infinity) }), {
      minLength: 1,
      maxLength: 2,
    }),
  });
}

type Raw = ReturnType<typeof rawProblem> extends fc.Arbitrary<infer Value> ? Value : never;

/** Problems of `count` operators with the given features, and a random few of the others. */
export function randomProblem(count: number, always: readonly Feature[]): fc.Arbitrary<Problem> {
  return fc
    .tuple(rawProblem(count), fc.noBias(fc.subarray([...FEATURES], { maxLength: 3 })))
    .map(([raw, extra]) => problemOf(raw, new Set([...always, ...extra])));
}

function problemOf(raw: Raw, features: ReadonlySet<Feature>): Problem {
  return {
    factCount: FACTS,
    operators: raw.operators.map((own) => operatorOf(own, raw, features)),
    given: raw.given,
    goal: raw.goal,
    mandatory: features.has("mandatory") ? raw.mandatory : [],
    pools: [
      { capacity: 3, budget: false },
      { capacity: 2, budget: false },
      { capacity: 4, budget: true },
    ],
    maxCost: features.has("bounds") ? raw.maxCost : Infinity,
    maxLatency: features.has("bounds") ? raw.maxLatency : Infinity,
    ranking: rankingFor(raw.objective, raw.weights),
    judge: features.has("judge") ? judgeOf(raw.rules) : undefined,
  };
}

function operatorOf(own: Raw["operators"][number], raw: Raw, features: ReadonlySet<Feature>): Operator {
  const { needs, provides, latency, cost, write, window } = own;
  const verified = features.has("verifiers") && write && raw.operators[own.verifier]?.write === false;
  const uses = own.units.map((units, pool) => ({ pool, units }));
  const opensAt = window && ((time: number): number => (time > window.to ? Infinity : Math.max(time, window.from)));
  return operator({
    needs,
    provides,
    latency,
    cost,
    write,
    ...(features.has("quality") ? { ...own.quality, unverified: write && !verified } : {}),
    uses: uses.filter(({ pool, units }) => units > 0 && features.has(pool === 2 ? "budgets" : "pools")),
    resources: features.has("resources") ? own.resources : [],
    after: features.has("after") ? own.after : [],
    verifier: verified ? own.verifier : undefined,
    opensAt: features.has("windows") ? opensAt : undefined,
  });
}

/** Some rules want more of a figure, so that no bound can stand in for the judge. */
function judgeOf(rules: Raw["rules"]): Problem["judge"] {
  return (operators, { cost, latency, steps }) =>
    rules.reduce((total, { kind, value, penalty }) => {
      const used = operators.includes(value);
      const broken = [used, !used, cost > value / 2 + 0.01, latency > value + 2, latency < value, steps % 2 === 0];
      return broken[kind] ? total + penalty : total;
    }, 0);
}
