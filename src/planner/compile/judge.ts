import type { Constraint } from "../../model/constraint.js";
import { higherRisk, type RiskLevel } from "../../model/risk.js";
import { compileExpression } from "../../policy/expression.js";
import { writes } from "../allow/candidate.js";
import { type ConstraintReport, reportConstraints } from "../build/constraints.js";
import { type PlanView, tidy } from "../build/plan-view.js";
import { whetherItHolds } from "../cache/questions.js";
import { blastRadiusOf, exceededLimit } from "../impact.js";
import type { Figures, Problem } from "../search/problem.js";
import type { Situation } from "../situation.js";
import type { Space } from "./compile.js";

/** The whole-plan constraints and the limits on the blast radius, as search asks about them. */
export function judgeFor(space: Space, constraints: readonly Constraint[]): Problem["judge"] {
  const { situation } = space;
  if (constraints.length === 0 && situation.catalog.limits.blastRadius === undefined) return undefined;
  return (operators, figures) => {
    const view = viewOf(space, operators, figures);
    if (exceededLimit(situation.catalog, view.blastRadius) !== undefined) return Infinity;
    const { violated, penalty } = judgeView(situation, constraints, view);
    return violated.length > 0 ? Infinity : penalty;
  };
}

/** In a replan, what the run has done and spent counts too, so that a constraint means the same throughout. */
export function viewOf({ situation, candidates }: Space, operators: readonly number[], figures: Figures): PlanView {
  const { catalog, progress } = situation;
  const steps = operators.flatMap((operator) => candidates[operator] ?? []);
  const done = progress?.done ?? [];
  const touched = [
    ...done.flatMap((id) => catalog.capabilities.get(id) ?? []),
    ...steps.filter(writes).map(({ capability }) => capability),
  ];
  return {
    cost: tidy(figures.cost + (progress?.costSpent ?? 0)),
    latencyMs: tidy(figures.latency),
    workMs: tidy(figures.work),
    confidence: figures.confidence,
    modelCalls: figures.modelCalls,
    riskLevel: steps.reduce<RiskLevel>((risk, { price }) => higherRisk(risk, price.risk), "LOW"),
    capabilityIds: [...done, ...steps.map(({ id }) => id)].sort(),
    blastRadius: blastRadiusOf(catalog, touched),
  };
}

export function judgeView(situation: Situation, constraints: readonly Constraint[], view: PlanView): ConstraintReport {
  const { world, valued, promised, runnable } = situation;
  return reportConstraints(constraints, (expression) => {
    const { facts, variables } = compileExpression(expression);
    const pending = new Set(facts.filter((name) => promised.has(name)));
    const volatile = variables.has("now") || (variables.has("facts") && valued.size > 0);
    const truth = world.ask(whetherItHolds(expression, pending, view), volatile);
    // A plan may be looked at without its inputs. A run has them, and gets no such benefit of the doubt.
    return truth === "pending" && !runnable ? "deferred" : truth;
  });
}
