import { type PlanProblem, PlanRejectedError } from "../model/validation.js";
import { type Checklist, currentStep, isOpenItem } from "./checklist.js";

/** A run with a write did not start, because of where its agent's plan stands. */
export class WriteRefusedError extends PlanRejectedError {
  override readonly code: string;

  constructor(problem: PlanProblem) {
    super([problem]);
    this.code = problem.code;
    this.message = problem.message;
  }
}

/** Why the agent that holds this plan may not write now. Nothing if it may. */
export function barOnWrites(plan: Checklist | undefined): PlanProblem | undefined {
  if (plan?.phase === "planning" || plan?.phase === "proposed") {
    return { code: "WRITE_WHILE_PLANNING", message: "Writes are refused until a person has accepted the plan." };
  }
  const current = plan?.phase === "active" ? currentStep(plan) : undefined;
  if (current === undefined || current.step.subtasks.some(isOpenItem)) return undefined;
  const message =
    current.step.subtasks.length === 0
      ? `Writes are refused until step ${current.index} has a task list. Call create_task_list.`
      : `Writes are refused: step ${current.index} has no open subtask. Close the step, or call create_task_list.`;
  return { code: "NO_TASK_LIST", message };
}
