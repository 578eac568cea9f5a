import { appendEvents } from "./append.js";
import { BadEvent } from "./bad-event.js";
import type { TaskEvent } from "./event.js";
import type { Intake } from "./intake.js";
import type { TaskMemory } from "./memory.js";

export interface BatchResult {
  imported: number;
  /** Their ids had been seen before. */
  duplicates: number;
  rejected: number;
  /** `index` counts from 0. */
  problems: { index: number; message: string }[];
}

/** Stores the good events, and says what is wrong with each of the others. */
export async function storeBatch(memory: TaskMemory, intake: Intake, given: readonly unknown[]): Promise<BatchResult> {
  const events: TaskEvent[] = [];
  const problems: BatchResult["problems"] = [];
  for (const [index, event] of given.entries()) {
    try {
      events.push(intake.admit(event));
    } catch (error) {
      if (!(error instanceof BadEvent)) throw error;
      problems.push({ index, message: `The event was not kept: ${error.message}.` });
    }
  }
  const imported = await appendEvents(memory, events);
  return { imported, duplicates: events.length - imported, rejected: problems.length, problems };
}
