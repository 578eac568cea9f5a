import { isDeepStrictEqual } from "node:util";
import { RumoError } from "../model/diagnostic.js";
import {
  type Checklist,
  type ChecklistItem,
  type ChecklistStep,
  currentStep,
  isOpenItem,
  MOST_SUBTASKS,
} from "./checklist.js";
import type { Progress } from "./inputs.js";
import { requireItem, requirePhase } from "./lifecycle.js";

function refusal(code: string, message: string): RumoError {
  return new RumoError("invalid", code, `${message} Nothing was changed.`);
}

function withStep(plan: Checklist, index: number, step: ChecklistStep): Checklist {
  const steps = plan.steps.map((each, position) => (position === index - 1 ? step : each));
  return { ...plan, steps, phase: steps.some(isOpenItem) ? "active" : "finished" };
}

function workInHand(found: Checklist | undefined): { plan: Checklist; step: ChecklistStep; index: number } {
  const plan = requirePhase(found, "active");
  const current = currentStep(plan);
  if (current === undefined) throw refusal("WRONG_PHASE", "The plan has no open step.");
  return { plan, ...current };
}

function moved<Item extends ChecklistItem>(item: Item, { index, status, reason }: Progress, noun: string): Item {
  if (!isOpenItem(item)) throw refusal("ALREADY_CLOSED", `The ${noun} ${index} is ${item.status} already.`);
  if (status !== "skipped" && status !== "failed") return { ...item, status };
  if (!reason) throw refusal("REASON_REQUIRED", `Say in "reason" why the ${noun} ${index} is ${status}.`);
  return { ...item, status, reason };
}

/** A later list adds to the earlier ones, so nothing that was declared can vanish. */
export function declareSubtasks(found: Checklist | undefined, texts: readonly string[]): Checklist {
  const { plan, step, index } = workInHand(found);
  const added = texts.map((text): ChecklistItem => ({ text, status: "pending" }));
  const isRepeat = isDeepStrictEqual(step.subtasks.slice(-added.length), added);
  if (isRepeat) return plan;
  const subtasks = [...step.subtasks, ...added];
  if (subtasks.length > MOST_SUBTASKS) {
    const message = `A step has at most ${MOST_SUBTASKS} subtasks, and step ${index} has ${step.subtasks.length}.`;
    throw refusal("TOO_MANY_SUBTASKS", message);
  }
  return withStep(plan, index, { ...step, status: "in_progress", subtasks });
}

export function updateSubtask(found: Checklist | undefined, progress: Progress): Checklist {
  const { plan, step, index } = workInHand(found);
  if (step.subtasks.length === 0) throw refusal("NO_TASK_LIST", `Call create_task_list for step ${index} first.`);
  const subtask = requireItem(step.subtasks, progress.index, "subtask");
  if (subtask.status === progress.status) return plan;
  const subtasks = step.subtasks.map((each) => (each === subtask ? moved(subtask, progress, "subtask") : each));
  return withStep(plan, index, { ...step, subtasks });
}

export function updateStep(found: Checklist | undefined, progress: Progress): Checklist {
  const { plan, index: current } = workInHand(found);
  const { index, status } = progress;
  const step = requireItem(plan.steps, index, "step");
  if (step.status === status) return plan;
  const next = moved(step, progress, "step");
  if (index !== current && status !== "skipped") {
    throw refusal("OUT_OF_ORDER", `Step ${current} comes first. Complete it, or skip it with a reason.`);
  }
  const open = step.subtasks.findIndex(isOpenItem);
  if (status === "completed" && open >= 0) {
    throw refusal("OPEN_SUBTASKS", `Subtask ${open + 1} of step ${index} is open. Close it with update_task.`);
  }
  return withStep(plan, index, next);
}
