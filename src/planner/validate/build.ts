import type { Binding, Branch, Plan, PlanStep } from "../../model/plan.js";
import type { Candidate } from "../allow/candidate.js";
import { factsOfWhen } from "../allow/pending.js";
import { assemblePlan } from "../build/assemble.js";
import { tidy } from "../build/plan-view.js";
import { stepOf } from "../build/steps.js";
import { compile, type Space } from "../compile/compile.js";
import { judgeView, viewOf } from "../compile/judge.js";
import { exceededLimit } from "../impact.js";
import { createBudget } from "../search/budget.js";
import type { Figures, Solution } from "../search/problem.js";
import { scheduleSteps } from "../search/schedule/index.js";
import { atMost } from "../search/tolerance.js";
import { allowanceOf, type Situation } from "../situation.js";
import type { KnownNode, Node, Source } from "./graph.js";
import type { Review } from "./review.js";

type Admitted = KnownNode & { candidate: Candidate };

const NO_TARGETS = { outputs: [], facts: [], certain: [], undecided: [], mandatory: [] };
const SCHEDULING_EFFORT = 200_000;

/** Schedules the steps that were admitted and judges them as a whole. There is a plan only if nothing was reported. */
export function buildPlan(review: Review, situation: Situation, outputs: readonly Binding[]): Plan | undefined {
  const open = review.graph.open();
  const nodes = open.filter((node): node is Admitted => node.candidate !== undefined);
  const space = compile(
    situation,
    NO_TARGETS,
    nodes.map(({ candidate }) => candidate),
    0,
  );
  const solution = schedule(space, nodes);
  if (solution === undefined) {
    review.report("CONSTRAINT_VIOLATED", undefined, "The steps cannot be scheduled within their pools and hours.");
    return undefined;
  }
  checkTotals(review, situation, solution.figures);
  // A constraint may be met by the very step that could not be read or admitted.
  const isComplete = nodes.length === review.graph.nodes.filter(({ past }) => past === undefined).length;
  if (isComplete && review.graph.nodes.length > 0) checkWholePlan(review, space, solution);
  if (review.problems.length > 0) return undefined;

  const idAt = (index: number): string => nodes[solution.steps[index]?.operator ?? -1]?.id ?? "";
  const steps = solution.steps.flatMap(({ operator, start, waitsFor }) => {
    const node = nodes[operator];
    return node === undefined ? [] : planStep(node, start, waitsFor.map(idAt));
  });
  const { objective, bounds, catalog, principal } = situation;
  return assemblePlan(catalog, principal.tenant, {
    objective,
    bounds,
    steps,
    outputs,
    branches: nodes.flatMap(branchOf),
  });
}

function schedule({ problem }: Space, nodes: readonly Admitted[]): Solution | undefined {
  const indexes = new Map<Node, number>(nodes.map((node, index) => [node, index]));
  const steps = nodes.map(({ follows }, operator) => ({
    operator,
    suppliers: [],
    dependsOn: [...follows].flatMap((earlier) => indexes.get(earlier) ?? []),
  }));
  // Conflicts are in the order already, and by the resources' real names where those are known.
  const operators = problem.operators.map((operator) => ({ ...operator, resources: [] }));
  return scheduleSteps({ ...problem, operators }, steps, [], createBudget({ effort: SCHEDULING_EFFORT }));
}

function checkTotals(review: Review, situation: Situation, { cost, latency }: Figures): void {
  const allowance = allowanceOf(situation);
  const { maxCost, deadlineMs } = situation.bounds;
  if (cost > atMost(allowance.cost)) {
    review.report(
      "CONSTRAINT_VIOLATED",
      undefined,
      `The plan costs ${tidy(cost)}, which maxCost ${maxCost} does not leave.`,
    );
  }
  if (latency > atMost(allowance.latencyMs)) {
    review.report(
      "CONSTRAINT_VIOLATED",
      undefined,
      `The plan takes ${tidy(latency)} ms, which deadlineMs ${deadlineMs} does not leave.`,
    );
  }
}

function checkWholePlan(review: Review, space: Space, { steps, figures }: Solution): void {
  const { catalog } = review;
  if (catalog.planConstraints.length === 0 && catalog.limits.blastRadius === undefined) return;
  const view = viewOf(
    space,
    steps.map(({ operator }) => operator),
    figures,
  );
  const exceeded = exceededLimit(catalog, view.blastRadius);
  if (exceeded !== undefined) {
    const { count, dimension, limit } = exceeded;
    review.report(
      "CONSTRAINT_VIOLATED",
      undefined,
      `The plan writes to ${count} ${dimension}, and limits.blastRadius.${dimension} is ${limit}.`,
    );
  }
  const { violated } = judgeView({ ...space.situation, runnable: true }, catalog.planConstraints, view);
  for (const { id, expression } of violated) {
    review.report("CONSTRAINT_VIOLATED", undefined, `The plan does not meet the constraint "${id}": ${expression}`, {
      constraintId: id,
    });
  }
}

function planStep(node: Admitted, start: number, waitsFor: readonly string[]): PlanStep {
  const dependsOn = [...node.follows].filter(({ past }) => past !== "spent").map(({ id }) => id);
  const step = stepOf(node.candidate, { id: node.id, dependsOn, startMs: tidy(start), bindings: bindingsOf(node) });
  if (waitsFor.length > 0) step.waitsFor = waitsFor;
  if (node.agreements.length > 0)
    step.sameValues = node.agreements.map(({ name, sources: [a, b] }) => [bindingOf(name, a), bindingOf(name, b)]);
  if (node.verifies !== undefined) step.verifies = node.verifies.id;
  return step;
}

function bindingsOf({ sources }: Node): Binding[] {
  return [...sources].sort(([a], [b]) => (a < b ? -1 : 1)).map(([name, source]) => bindingOf(name, source));
}

function bindingOf(name: string, source: Source): Binding {
  if (source.kind === "literal") return { name, fact: source.key };
  if (source.kind !== "step") return { name };
  const { node, fact, path } = source;
  return { name, step: node.id, ...(fact !== name && { fact }), ...(path.length > 0 && { path }) };
}

function branchOf(node: Admitted): Branch[] {
  const { capability, candidate } = node;
  if (!candidate.undecided || capability.when === undefined || node.verifies !== undefined) return [];
  const read = factsOfWhen(capability);
  const bindings = bindingsOf(node).filter(({ name }) => read.includes(name));
  return [{ expression: capability.when, stepId: node.id, bindings, otherwise: [] }];
}
