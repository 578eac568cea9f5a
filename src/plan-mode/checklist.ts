import { sha256 } from "../model/digest.js";

export const MOST_STEPS = 30;
export const MOST_SUBTASKS = 10;

export type ItemStatus = "pending" | "in_progress" | "completed" | "failed" | "skipped";

export interface ChecklistItem {
  text: string;
  status: ItemStatus;
  /** Why it failed or was skipped. */
  reason?: string;
}

export interface ChecklistStep extends ChecklistItem {
  subtasks: readonly ChecklistItem[];
}

/** The plan of plan mode: steps in words, as opposed to a `Plan` of capabilities. */
export interface Checklist {
  format: 1;
  id: string;
  task: string;
  phase: "planning" | "proposed" | "active" | "finished" | "discarded";
  summary: string;
  steps: readonly ChecklistStep[];
  /** How many times it has been proposed. */
  draft: number;
  /** What the person wants changed in the last draft. */
  rework?: { step?: number; note: string };
  review?: Review;
  acceptedBy?: { user: string; at: string };
}

export interface Review {
  deleted: readonly string[];
  /** Why the reviewer's answer was not used. */
  ignored?: string;
}

export function isOpenItem({ status }: ChecklistItem): boolean {
  return status === "pending" || status === "in_progress";
}

export function isUnderWay(plan: Checklist | undefined): boolean {
  return plan !== undefined && plan.phase !== "finished" && plan.phase !== "discarded";
}

/** The first open step, and its number from 1. */
export function currentStep({ steps }: Checklist): { step: ChecklistStep; index: number } | undefined {
  const position = steps.findIndex(isOpenItem);
  const step = steps[position];
  return step && { step, index: position + 1 };
}

/** Names one draft, so that a person accepts what they read and no other. */
export function fingerprintOf({ id, draft, summary, steps }: Checklist): string {
  return sha256(JSON.stringify([id, draft, summary, steps.map(({ text }) => text)])).slice(0, 16);
}
