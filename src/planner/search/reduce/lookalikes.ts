import { operatorAt } from "../figures.js";
import type { Budget, Operator, Problem } from "../problem.js";
import { isNoWorse } from "./dominance.js";
import type { Relevance } from "./relevant.js";

/** Below this, building the whole graph costs little, and its own reductions find all that this one does. */
const WORTH_FROM = 2000;
/** Keeps the pass linear where few operators beat each other. */
const MAX_RIVALS = 32;

/**
 * Drops each operator that another with the very same facts beats or equals on every figure, before a graph is built
 * of them. Not for a problem with a judge. Undefined if the budget ends.
 */
export function withoutLookalikes(problem: Problem, relevance: Relevance, budget: Budget): Relevance | undefined {
  if (relevance.operators.length < WORTH_FROM) return relevance;
  const named = new Set(problem.mandatory.flat());
  for (const { after } of problem.operators) for (const first of after) named.add(first);

  const kept: number[] = [];
  const frontiers = new Map<string, number[]>();
  const beats = (a: number, b: number): boolean => isNoWorse(operatorAt(problem, a), operatorAt(problem, b));
  for (const index of relevance.operators) {
    const operator = operatorAt(problem, index);
    if (!budget.spend(8 + operator.needs.length + operator.provides.length)) return undefined;
    if (named.has(index) || !isPlain(operator)) {
      kept.push(index);
      continue;
    }
    const key = `${operator.needs.join()}>${operator.provides.join()}`;
    const rivals = frontiers.get(key) ?? [];
    if (rivals.some((rival) => beats(rival, index))) continue;
    const frontier = rivals.filter((rival) => !beats(index, rival));
    (frontier.length < MAX_RIVALS ? frontier : kept).push(index);
    frontiers.set(key, frontier);
  }
  return { ...relevance, operators: kept.concat([...frontiers.values()].flat()).sort((a, b) => a - b) };
}

function isPlain({ after, verifier, opensAt }: Operator): boolean {
  return after.length === 0 && verifier === undefined && opensAt === undefined;
}
