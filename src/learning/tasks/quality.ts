import type { TaskRecord } from "./record.js";

/** For comparing tasks with each other, and no verdict on one. Every figure is from 0 to 1. */
export interface TaskQuality {
  score: number;
  success: number;
  correctness: number;
  efficiency: number;
  contextAccuracy: number;
  lowClarification: number;
}

const WEAK_SIGNAL = 0.1;

export function qualityOf(task: Omit<TaskRecord, "quality">): TaskQuality {
  let faults = task.correctionCount;
  for (const { sentiment, strength } of task.feedback) {
    if (sentiment === "negative") faults += strength === "strong" ? 1 : WEAK_SIGNAL;
  }
  const { resolved, ambiguous, wrong } = task.references;
  const partly = task.finalOutcome === "PARTIAL_SUCCESS" ? 0.5 : 0;
  const success = task.finalOutcome === "SUCCESS" ? 1 : partly;
  const correctness = 1 / (1 + faults);
  const efficiency = 1 / (1 + task.retryCount);
  const contextAccuracy = resolved + ambiguous === 0 ? 1 : (resolved - wrong) / (resolved + ambiguous);
  const lowClarification = 1 / (1 + task.clarificationCount);
  const score =
    (40 * success + 25 * correctness + 10 * efficiency + 10 * contextAccuracy + 15 * lowClarification) / 100;
  return { score, success, correctness, efficiency, contextAccuracy, lowClarification };
}
