import { operatorAt } from "../search/figures.js";
import type { Operator, Problem, Solution } from "../search/problem.js";
import type { Selected } from "../select/selection.js";

export type Corner = "latency" | "cost" | "risk";

/** False where it is plain without a search that no plan is faster, cheaper or safer than the selected one. */
export function mayBeBeaten({ problem, solution, followed }: Selected, corner: Corner): boolean {
  const { figures } = solution;
  const figure = corner === "risk" ? figures.critical + figures.high + figures.medium : figures[corner];
  if (figure === 0) return false;
  if (followed === undefined && corner === leadingCriterion(problem)) return false;
  return !outdoesEveryRival(problem, solution, corner);
}

/** The ranking's first criterion, once those that cannot vary are skipped. */
function leadingCriterion({ ranking: { order }, judge, operators }: Problem): string | undefined {
  const [first] = order;
  return (first === "risk" || first === "confidence") && judge === undefined && operators.every(isFlawless)
    ? "latency"
    : first;
}

function isFlawless({ risk, confidence, unverified, reliability, penalty }: Operator): boolean {
  return risk === 0 && confidence === 1 && !unverified && reliability === 1 && penalty === 0;
}

/** Whether each unused operator could only take the place of one step that needs no more and is no worse. */
export function outdoesEveryRival(problem: Problem, { steps }: Solution, corner: Corner): boolean {
  if (problem.mandatory.length > 0) return false;
  const used = new Set(steps.map(({ operator }) => operatorAt(problem, operator)));
  const providerOf = new Map<number, Operator>();
  for (const operator of used) {
    for (const fact of operator.provides) {
      if (providerOf.has(fact)) return false;
      providerOf.set(fact, operator);
    }
  }
  return problem.operators.every((rival) => {
    if (rival.removes.length > 0 || rival.after.length > 0) return false;
    if (used.has(rival) || rival.provides.length === 0) return true;
    const step = providerOf.get(rival.provides[0] ?? -1);
    if (step === undefined || !rival.provides.every((fact) => providerOf.get(fact) === step)) return false;
    const isFree = step.uses.length + step.resources.length === 0 && step.opensAt === undefined;
    const needsNoMore = step.verifier === undefined && step.needs.every((fact) => rival.needs.includes(fact));
    return isFree && needsNoMore && step[corner] <= rival[corner];
  });
}
