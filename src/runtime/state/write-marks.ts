import type { Step } from "./step.js";

/** Below every mark that a store gives, so any write may have overtaken a read that has none. */
export const NO_WRITE_MARK = -1;

/** For a read's start: the store had counted at least this many writes before it began. */
export function marked(writeMark: number | undefined): { writeMark?: number } {
  return { writeMark };
}

export function writeMarkOf(step: Step): number {
  return step.markOfValue ?? NO_WRITE_MARK;
}
