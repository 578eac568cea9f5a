import type { Plan } from "../../model/plan.js";
import type { Explanation, PlanningResult, PlanningStatus } from "../../model/planning.js";
import { duration, figure } from "../terminal/figures.js";
import { bullet, headedTable, section } from "../terminal/layout.js";
import { bold, cyan, dim, joined, red, type Text, yellow } from "../terminal/text.js";
import { estimateText, planView } from "./plan.js";
import type { Screen } from "./screen.js";

const HEADLINES: Readonly<Record<PlanningStatus, string>> = {
  PLANNED: "There is a plan.",
  NO_PLAN: "No plan reaches this goal.",
  DENIED: "Policy allows no plan for this goal.",
  REQUIRES_REVIEW: "No plan is confident enough.",
  BUDGET_EXCEEDED: "Planning ran out of time. A plan may exist: try a larger --budget-ms.",
};

function comparisonView({ columns, rows }: Explanation["comparison"]): Text[] {
  if (columns.length < 2) return [];
  const cells = rows.map(({ criterion, values: [chosen = "", ...others] }) => [criterion, bold(chosen), ...others]);
  return headedTable(["", ...columns], cells);
}

function searchText({ search }: PlanningResult, plan: Plan): Text {
  const proof = search.optimal ? "proven optimal" : yellow(`best found (lower bound ${figure(search.lowerBound)})`);
  const time = search.cached ? "from the cache" : `planned in ${duration(search.elapsedMs)}`;
  return ["  ", cyan("●"), dim(" critical path · "), dim(joined([proof, time, plan.fingerprint.slice(0, 12)], " · "))];
}

export function explanationView(result: PlanningResult, width: number): Text[] {
  const { reasons, alternatives, comparison } = result.explanation;
  const bullets = (sentences: readonly string[], mark?: Text): Text[] =>
    sentences.flatMap((each) => bullet(each, width, mark));
  const told = [...reasons, ...alternatives.map(({ reason }) => reason)];
  const ruledOut = result.rejectedReasons.filter((reason) => !told.some((sentence) => reason.endsWith(sentence)));
  return [
    ...section(result.selectedPlan === undefined ? "Why" : "Why this plan", bullets(reasons)),
    ...section("Alternatives", bullets(alternatives.map(({ label, reason }) => `${label}: ${reason}`))),
    ...section("Ruled out", bullets(ruledOut)),
    ...section("Compared", comparisonView(comparison)),
    ...section("Warnings", bullets(result.warnings, yellow("!"))),
  ];
}

export function planningView(result: PlanningResult, { width }: Screen): Text[] {
  const plan = result.selectedPlan;
  if (plan === undefined) {
    return [[bold(red(result.status)), "  ", HEADLINES[result.status]], ...explanationView(result, width)];
  }
  return [
    [bold(plan.goalId === undefined ? "Plan" : `Plan for ${plan.goalId}`), dim("  ", plan.objective)],
    estimateText(plan),
    "",
    ...planView(plan, width),
    "",
    searchText(result, plan),
    ...explanationView(result, width),
  ];
}
