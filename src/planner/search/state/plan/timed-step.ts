import type { Action, Task } from "../task/task.js";

/** One use of an action in a valid sequence. */
export interface TimedStep {
  action: Action;
  /** The facts that later steps may take from it. */
  provides: readonly number[];
  /** When it is expected to end. Of several steps that could supply a fact, the first to end does. */
  end: number;
}

/** Estimates when each step of a sequence would end if it waited only for the facts that it touches. */
export function timeSequence(task: Task, sequence: readonly Action[]): TimedStep[] {
  const readyAt = new Map(task.given.map((fact) => [fact, 0]));
  const readUntil = new Map<number, number>();
  const removedAt = new Map<number, number>();
  const latest = (times: Map<number, number>, facts: readonly number[]): number =>
    facts.reduce((time, fact) => Math.max(time, times.get(fact) ?? 0), 0);
  return sequence.map((action) => {
    const { needs, provides, removes, source } = action;
    const start = Math.max(latest(readyAt, needs), latest(readUntil, removes), latest(removedAt, provides));
    const end = start + source.latency;
    for (const fact of needs) readUntil.set(fact, Math.max(readUntil.get(fact) ?? 0, end));
    for (const fact of removes) {
      readyAt.delete(fact);
      removedAt.set(fact, Math.max(removedAt.get(fact) ?? 0, end));
    }
    for (const fact of provides) readyAt.set(fact, Math.min(readyAt.get(fact) ?? Infinity, end));
    return { action, provides, end };
  });
}
