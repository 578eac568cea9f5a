import type { Plan, PlanStep } from "../../model/plan.js";
import type { Explanation } from "../../model/planning.js";
import type { Alternative } from "../alternatives/alternatives.js";
import type { Criterion, Figures } from "../search/problem.js";
import { compareOn } from "../search/ranking.js";
import type { Selected } from "../select/selection.js";
import { listOf, type Phrases } from "./phrases.js";

/** How an alternative differs from the selected plan, and the first criterion on which it loses. */
export function describeAlternative(
  selected: Selected,
  alternative: Alternative,
  position: number,
): Explanation["alternatives"][number] {
  const { say } = selected.space.situation;
  const corners = alternative.corners.map((corner) => say.corners[corner]).join(", ");
  return {
    planId: alternative.plan.planId,
    label: corners === "" ? say.alternative(position) : `${say.alternative(position)} (${corners})`,
    reason: `${differenceOf(selected.plan, alternative.plan, say)}: ${lossOf(selected, alternative)}.`,
  };
}

function differenceOf(selected: Plan, other: Plan, say: Phrases): string {
  const nameOf = ({ capabilityId, agentId }: PlanStep): string =>
    agentId === undefined ? capabilityId : say.byAgent(capabilityId, agentId);
  const added = surplus(other.steps.map(nameOf), selected.steps.map(nameOf));
  const dropped = surplus(selected.steps.map(nameOf), other.steps.map(nameOf));
  if (dropped.length === 0) return say.adds(listOf(say, added));
  return added.length === 0 ? say.drops(listOf(say, dropped)) : say.swaps(listOf(say, added), listOf(say, dropped));
}

/** The names that occur more often in one list than in the other. */
function surplus(names: readonly string[], others: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  for (const name of others) counts.set(name, (counts.get(name) ?? 0) - 1);
  return [...counts].filter(([, count]) => count > 0).map(([name]) => name);
}

function lossOf({ solution, problem: { ranking }, followed, space }: Selected, { figures }: Alternative): string {
  const { say } = space.situation;
  const criterion = ranking.order.find((name) => compareOn(figures, solution.figures, name, ranking) !== 0);
  if (criterion === undefined) return followed === undefined ? say.tied : say.outsideTemplate;
  if (compareOn(figures, solution.figures, criterion, ranking) < 0) return say.outsideTemplate;
  const [its, theirs] = [figures, solution.figures].map((side) => figureOf(side, criterion, say));
  const loss = say.lostOn(criterion);
  return its === undefined || theirs === undefined ? loss : `${loss} (${say.against(its, theirs)})`;
}

function figureOf(figures: Figures, criterion: Criterion, say: Phrases): string | undefined {
  switch (criterion) {
    case "risk": {
      const counts = [
        ["CRITICAL", figures.critical],
        ["HIGH", figures.high],
        ["MEDIUM", figures.medium],
      ] as const;
      const risky = counts.filter(([, count]) => count > 0).map(([risk, count]) => `${count} ${say.risk(risk)}`);
      return risky.length === 0 ? say.risk("LOW") : risky.join(" + ");
    }
    case "latency":
      return `${say.number(figures.latency)} ms`;
    case "reliability":
    case "soft":
    case "weighted":
      return undefined;
    default:
      return say.number(figures[criterion]);
  }
}

/** Criteria down, plans across. */
export function comparisonOf(
  columns: readonly { label: string; plan: Plan }[],
  say: Phrases,
): Explanation["comparison"] {
  if (columns.length === 0) return { columns: [], rows: [] };
  const row = (criterion: string, cellOf: (plan: Plan) => string): { criterion: string; values: string[] } => ({
    criterion,
    values: columns.map(({ plan }) => cellOf(plan)),
  });
  const { criteria } = say;
  return {
    columns: columns.map(({ label }) => label),
    rows: [
      row(criteria.safety, ({ score }) => levelOf(score.safety, say)),
      row(criteria.confidence, ({ estimate }) => say.number(estimate.confidence)),
      row(criteria.latency, ({ estimate }) => `${say.number(estimate.latencyMs)} ms`),
      row(criteria.work, ({ estimate }) => `${say.number(estimate.workMs)} ms`),
      row(criteria.cost, ({ estimate }) => say.number(estimate.cost)),
      row(criteria.risk, ({ riskLevel }) => say.risk(riskLevel)),
      row(criteria.steps, ({ steps }) => say.number(steps.length)),
      row(criteria.robustness, ({ robustness }) => say.number(robustness?.score ?? 0)),
    ],
  };
}

function levelOf(score: number, { levels }: Phrases): string {
  if (score >= 0.9) return levels.high;
  return score >= 0.6 ? levels.medium : levels.low;
}
