import { z } from "zod";
import { RumoError } from "../model/diagnostic.js";
import { MOST_STEPS, MOST_SUBTASKS } from "./checklist.js";

const prose = z.string().trim().min(1).max(8000);
const line = z.string().trim().min(1).max(1000);

export const taskInput = z.strictObject({ task: prose.describe("The whole task, in words.") });

export const draftInput = z.strictObject({
  summary: prose.describe("The approach, in a few sentences."),
  steps: z.array(line).min(1).max(MOST_STEPS).describe("In order. Each is one concrete change."),
});
export type Draft = z.output<typeof draftInput>;

export const taskListInput = z.strictObject({
  tasks: z.array(line).min(1).max(MOST_SUBTASKS, `A step has at most ${MOST_SUBTASKS} subtasks`),
});

export const progressInput = z.strictObject({
  index: z.int().describe("Its number, from 1."),
  status: z.enum(["in_progress", "completed", "failed", "skipped"]),
  reason: z.string().trim().max(1000).optional().describe("Required for failed and skipped."),
});
export type Progress = z.output<typeof progressInput>;

export const reworkInput = z.strictObject({ step: z.int().optional(), note: prose });

/** Throws an error that says which field to mend. */
export function parseInput<Input>(schema: z.ZodType<Input>, given: unknown): Input {
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.slice(0, 5).map(({ path, message }) => `${path.join(".") || "input"}: ${message}`);
  throw new RumoError("invalid", "INVALID_INPUT", `${issues.join("; ")}. Nothing was changed.`);
}
