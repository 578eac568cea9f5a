import type { Operator } from "../../problem.js";

/** An operator over the task's own facts, which also encode `after`, verifiers and mandatory groups. */
export interface Action {
  /** Its index among the problem's operators. */
  operator: number;
  source: Operator;
  needs: readonly number[];
  provides: readonly number[];
  removes: readonly number[];
  mandatoryRead: boolean;
  /** On a verifier: the need that only its write supplies. */
  unchecked?: number;
}

/** A problem reduced to plain STRIPS, without the facts that never change or never matter. */
export interface Task {
  factCount: number;
  actions: readonly Action[];
  given: readonly number[];
  goal: readonly number[];
  /** The task's number for each of the problem's facts, or -1 for one that was left out. */
  factOf: Int32Array;
}

/** For each fact, the indices of the actions that list it under `role`. */
export function actionsByFact(
  task: Pick<Task, "factCount" | "actions">,
  role: "needs" | "provides" | "removes",
): number[][] {
  const lists = Array.from({ length: task.factCount }, (): number[] => []);
  task.actions.forEach((action, index) => {
    for (const fact of action[role]) lists[fact]?.push(index);
  });
  return lists;
}

export function flagsOf(facts: readonly number[], factCount: number): Uint8Array {
  const flags = new Uint8Array(factCount);
  for (const fact of facts) flags[fact] = 1;
  return flags;
}
