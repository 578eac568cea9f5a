import { isWrite } from "../../model/capability.js";
import type { Branch, Plan, PlanStep } from "../../model/plan.js";
import type { RiskLevel } from "../../model/risk.js";
import { count, duration, figure } from "../terminal/figures.js";
import { indent, section } from "../terminal/layout.js";
import { bold, cyan, dim, joined, magenta, red, type Text, yellow } from "../terminal/text.js";
import { stepTree, type TreeRow } from "./step-tree.js";
import { type TimelineRow, timeline } from "./timeline.js";

type NameOf = (stepId: string) => string;

const MOST_DEPENDENCIES_NAMED = 3;

export function riskText(risk: RiskLevel): Text {
  if (risk === "LOW") return "LOW risk";
  return risk === "MEDIUM" ? yellow("MEDIUM risk") : red(`${risk} risk`);
}

export function stepNames(plan: Plan): NameOf {
  const names = new Map(plan.steps.map((step) => [step.id, step.capabilityId]));
  return (id) => names.get(id) ?? id;
}

export function confirmationNote(step: PlanStep): string {
  if (!step.confirmations?.length) return "";
  const roles = step.confirmations.filter((role) => role !== "");
  return roles.length === 0 ? "you confirm" : `needs ${roles.join(" + ")}`;
}

/** The tree draws one parent; this names the rest. */
function otherDependencies(step: PlanStep, parent: PlanStep | undefined, nameOf: NameOf): Text {
  const shown = new Set([parent?.id, ...(parent?.dependsOn ?? [])]);
  const others = step.dependsOn.filter((id) => !shown.has(id));
  if (others.length === 0) return "";
  if (others.length > MOST_DEPENDENCIES_NAMED) return dim(`joins ${others.length} more`);
  return dim(`joins ${others.map(nameOf).join(", ")}`);
}

function noteOn(step: PlanStep, parent: PlanStep | undefined, nameOf: NameOf): Text {
  const confirmation = confirmationNote(step);
  return joined([
    isWrite(step) ? magenta(step.effect) : "",
    confirmation === "" ? "" : yellow(confirmation),
    step.conditional ? yellow("if policy allows") : "",
    step.verifies === undefined ? "" : dim(`verifies ${nameOf(step.verifies)}`),
    step.reuses === undefined ? "" : dim(`evidence from ${step.reuses.source}`),
    step.agentId === undefined ? "" : dim(`by ${step.agentId}`),
    isWrite(step) || step.verifies !== undefined ? "" : otherDependencies(step, parent, nameOf),
  ]);
}

/** `scaleMs` lets several plans share one time scale. */
export function planTimeline(plan: Plan, width: number, options: { scaleMs?: number; bare?: boolean } = {}): Text[] {
  if (plan.steps.length === 0) return [dim("No steps are needed.")];
  const critical = new Set(plan.criticalPath);
  const nameOf = stepNames(plan);
  function rowOf({ prefix, step, parent }: TreeRow): TimelineRow {
    if (step === undefined) return { label: dim("┬ start") };
    const isCritical = critical.has(step.id);
    const readColour = isCritical ? cyan : dim;
    const paint = isWrite(step) ? magenta : readColour;
    return {
      label: [
        dim(prefix),
        paint(isCritical ? "●" : "○"),
        " ",
        isWrite(step) ? bold(step.capabilityId) : step.capabilityId,
      ],
      span: { startMs: step.startMs, lengthMs: step.latencyMs, glyph: isCritical ? "█" : "░", paint },
      note: options.bare ? "" : noteOn(step, parent, nameOf),
    };
  }
  return timeline(stepTree(plan).map(rowOf), width, options.scaleMs);
}

export function estimateText(plan: Plan): Text {
  const { latencyMs, workMs, cost, confidence, modelCalls } = plan.estimate;
  return joined([
    [bold(duration(latencyMs)), workMs === latencyMs ? "" : ` for ${duration(workMs)} of work`],
    `cost ${figure(cost)}`,
    `confidence ${figure(confidence)}`,
    riskText(plan.riskLevel),
    modelCalls === 0 ? "" : count(modelCalls, "model call"),
  ]);
}

export function otherSideText(side: Branch["otherwise"][number]): string {
  return side.capabilityIds.length > 0 ? side.capabilityIds.join(", ") : (side.reason ?? "nothing more is done");
}

function branchView(branch: Branch, nameOf: NameOf): Text[] {
  const taken = branch.stepId === undefined ? `achieve ${branch.fact}` : nameOf(branch.stepId);
  const others = branch.otherwise.map((side, index): Text => {
    const condition = side.when === undefined ? "otherwise" : ["if ", cyan(side.when)];
    return [dim(index === branch.otherwise.length - 1 ? "└ " : "├ "), condition, dim(" → "), otherSideText(side)];
  });
  const first = [dim(others.length === 0 ? "─ " : "┌ "), "if ", cyan(branch.expression), dim(" → "), taken];
  return [[first, dim("  (planned)")], ...others];
}

function subPlanView(heading: string, plan: Plan | undefined, width: number): Text[] {
  if (plan === undefined) return [];
  return section(
    [heading, plan.goalId === undefined ? "" : `: ${plan.goalId}`],
    [estimateText(plan), ...planView(plan, width - 2)],
  );
}

/** Its steps, every side of its branches, and its plans for each item. */
export function planView(plan: Plan, width: number): Text[] {
  const nameOf = stepNames(plan);
  return [
    ...indent(planTimeline(plan, width - 2)),
    ...section(
      "Branches",
      plan.branches.flatMap((branch) => branchView(branch, nameOf)),
    ),
    ...subPlanView("For each item", plan.each?.item, width),
    ...subPlanView("For each item that is refused", plan.each?.otherwise, width),
  ];
}
