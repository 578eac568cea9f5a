import { type Checklist, type ChecklistItem, currentStep, type ItemStatus } from "../../plan-mode/checklist.js";
import { MARKS, oneLine, tallyOf } from "../../plan-mode/reminder.js";
import { bullet, indent, wrap } from "../terminal/layout.js";
import { bold, cyan, dim, green, red, type Text, yellow } from "../terminal/text.js";
import type { Screen } from "./screen.js";

const COLOURS: Readonly<Record<ItemStatus, (text: Text) => Text>> = {
  pending: dim,
  in_progress: yellow,
  completed: green,
  failed: red,
  skipped: dim,
};

function itemView({ text, status, reason }: ChecklistItem, position: number, width: number): Text[] {
  const why = reason === undefined ? "" : ` (${status}: ${reason})`;
  return bullet(oneLine(text + why), width, [COLOURS[status](MARKS[status]), ` ${position + 1}.`]);
}

function framed(title: Text, body: readonly Text[]): Text[] {
  return ["", [cyan("╭─ "), bold(title)], ...body.map((line) => [cyan("│ "), line]), cyan("╰─")];
}

function stepsView(plan: Checklist, { width }: Screen): Text[] {
  const current = currentStep(plan)?.step;
  return plan.steps.flatMap((step, position) => {
    // Once the plan has ended, what went wrong inside a step must still show.
    const subtasks = step.subtasks.flatMap((subtask, place) =>
      step === current || subtask.reason !== undefined ? itemView(subtask, place, width - 5) : [],
    );
    return [...itemView(step, position, width), ...indent(subtasks, 5)];
  });
}

function proposalView(plan: Checklist, screen: Screen): Text[] {
  const { deleted = [], ignored } = plan.review ?? {};
  const remarks = [
    ...deleted.map((text) => `The reviewer deleted: ${oneLine(text)}`),
    ...(ignored === undefined ? [] : [`The reviewer's answer was not used. ${ignored}`]),
  ];
  return framed("Proposed plan", [
    ...wrap(oneLine(plan.summary), screen.width - 2),
    "",
    ...stepsView(plan, screen),
    ...remarks.flatMap((remark) => bullet(remark, screen.width, yellow("!"))),
  ]);
}

export function checklistView(plan: Checklist | undefined, screen: Screen): Text[] {
  if (plan === undefined) return ["There is no plan."];
  if (plan.phase === "planning")
    return framed("Planning, with writes refused", wrap(oneLine(plan.task), screen.width - 2));
  if (plan.phase === "proposed") return proposalView(plan, screen);
  const title = { active: "Plan", finished: "Summary", discarded: "Discarded plan" }[plan.phase];
  return framed(`${title}: ${tallyOf(plan)}`, stepsView(plan, screen));
}
