import type { Operator, Problem } from "../../problem.js";
import type { Tick } from "./meter.js";

/** A verifier's facts serve other steps only where it reads what its write provides, and so could come no sooner. */
export function servesOthers(verifier: Operator, write: Operator): boolean {
  return verifier.needs.some((fact) => write.provides.includes(fact));
}

/**
 * Flags the operators that may be chosen for their own sake: those that lead to the goal or to a mandatory
 * group, by themselves or through their verifier. Whole-plan constraints may ask for any but a mere verifier.
 */
export function relevantOperators(problem: Problem, tick: Tick): Uint8Array {
  const { operators } = problem;
  const relevant = new Uint8Array(operators.length);
  const providers = Array.from({ length: problem.factCount }, (): number[] => []);
  /** By verifier: the writes through which it may serve. */
  const writesOf = new Map<number, number[]>();
  operators.forEach((operator, index) => {
    tick();
    for (const fact of operator.provides) providers[fact]?.push(index);
    if (operator.verifier === undefined) return;
    const writes = writesOf.get(operator.verifier) ?? [];
    if (servesOthers(operators[operator.verifier] as Operator, operator)) writes.push(index);
    writesOf.set(operator.verifier, writes);
  });

  const wanted = new Set(problem.goal);
  const choose = (index: number): void => {
    if (relevant[index]) return;
    relevant[index] = 1;
    tick();
    const { needs, verifier } = operators[index] as Operator;
    for (const fact of needs) wanted.add(fact);
    if (verifier !== undefined) for (const fact of (operators[verifier] as Operator).needs) wanted.add(fact);
  };
  const want = (index: number): void => {
    choose(index);
    writesOf.get(index)?.forEach(choose);
  };
  problem.mandatory.flat().forEach(want);
  for (const [index, { provides }] of problem.judge ? operators.entries() : []) {
    if (provides.length > 0 || !writesOf.has(index)) choose(index);
  }
  for (const fact of wanted) providers[fact]?.forEach(want);
  return relevant;
}
