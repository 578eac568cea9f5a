import { type Checklist, type ChecklistItem, currentStep, type ItemStatus } from "./checklist.js";
import { asReminder } from "./marking.js";

export const MARKS: Readonly<Record<ItemStatus, string>> = {
  pending: "○",
  in_progress: "~",
  completed: "✓",
  failed: "✗",
  skipped: "✗",
};

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

function itemLine({ text, status, reason }: ChecklistItem, position: number): string {
  return oneLine(`${MARKS[status]} ${position + 1}. ${text}${reason === undefined ? "" : ` (${status}: ${reason})`}`);
}

/** Such as "3 of 4 steps completed, 1 skipped". */
export function tallyOf({ steps }: Checklist): string {
  const countOf = (wanted: ItemStatus): number => steps.filter(({ status }) => status === wanted).length;
  const others = (["failed", "skipped"] as const).filter(countOf).map((status) => `${countOf(status)} ${status}`);
  return [`${countOf("completed")} of ${steps.length} steps completed`, ...others].join(", ");
}

/** Rumo's own account of a plan, which does not rest on what the model says of it. */
export function accountOf(plan: Checklist): string[] {
  return [`${tallyOf(plan)}:`, ...plan.steps.map(itemLine)];
}

function planningLines({ task, steps, rework }: Checklist): string[] {
  const subject = rework?.step === undefined ? "it" : `step ${rework.step}`;
  const wish = rework && [
    "Your last draft:",
    ...steps.map(itemLine),
    `The user wants ${subject} reworked: ${rework.note}`,
  ];
  return [
    "PLAN MODE: you can only read. Every write is refused.",
    `Task: ${task}`,
    ...(wish ?? []),
    "Look at what you need, then call submit_plan with a summary and all the steps.",
  ];
}

function activeLines(plan: Checklist): string[] {
  const current = currentStep(plan);
  const steps = plan.steps.flatMap((step, position) => [
    itemLine(step, position),
    ...(step === current?.step ? step.subtasks.map(itemLine).map((line) => `    ${line}`) : []),
  ]);
  return [
    `PLAN ACTIVE: ${tallyOf(plan)}.`,
    `Task: ${plan.task}`,
    `Approach: ${plan.summary}`,
    ...steps,
    `You are on step ${current?.index}. Declare its subtasks with create_task_list before you write, close each with ` +
      "update_task, then close the step with update_plan_step. Skipping takes a reason.",
  ];
}

/** What rides on every turn while a plan is under way. */
export function reminderOf(plan: Checklist | undefined): string | undefined {
  if (plan?.phase === "planning") return asReminder(planningLines(plan));
  if (plan?.phase === "active") return asReminder(activeLines(plan));
  if (plan?.phase !== "proposed") return undefined;
  return asReminder(["PLAN PROPOSED: writes are refused until a person accepts it.", ...plan.steps.map(itemLine)]);
}
