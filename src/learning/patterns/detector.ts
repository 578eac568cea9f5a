import type { Catalog } from "../../model/catalog.js";
import type { Artifact } from "../releases/artifact.js";
import type { Category } from "../suggestions/suggestion.js";
import type { TaskView } from "./task-view.js";

/** A task had to do with `subject`, and these things were true of it. */
export interface Observation {
  subject: string;
  /** Empty if the task shows nothing. `""` where there is only one thing to show. */
  signs: readonly string[];
  /** A further fact about the task, reported if most of the evidence shares it. */
  detail?: string | undefined;
}

/** One sign of one subject that has passed every test. */
export interface Pattern {
  subject: string;
  sign: string;
  tasks: number;
  /** The tasks in which it could have shown. */
  outOf: number;
  detail: string | undefined;
  screen: string | undefined;
}

export interface Advice {
  problem: string;
  remedy: string;
  resources: readonly (string | undefined)[];
  /** What could take effect without a developer. */
  artifact?: Artifact | undefined;
}

/** How often chance alone would show a sign. */
export interface Chance {
  trials: number;
  rate: number;
}

export interface Detector {
  /** Part of its suggestions' ids, so it never changes. */
  name: string;
  category: Category;
  /** Within a family, a task that an earlier detector has explained is no evidence for a later one. */
  family?: string;
  /** It proposes to repeat what worked, so tasks that went badly count against it. */
  repeats?: boolean;
  /** The sign must be this part of all the signs of its subject. */
  leastAgreement?: number;
  observe(task: TaskView): readonly Observation[];
  /** Default: the rate of the same sign among the other subjects. */
  chance?(sign: string, seen: { tasks: number; signs: number }): Chance;
  /** Of two patterns that rest on the same tasks, the worthier is kept. Default: the less likely by chance. */
  worth?(sign: string, tasks: number): number;
  advise(pattern: Pattern, catalog: Catalog | undefined): Advice;
}

export function observed(subject: string | undefined, shows: boolean, sign = "", detail?: string): Observation[] {
  return subject === undefined ? [] : [{ subject, signs: shows ? [sign] : [], detail }];
}

export function inTasks({ tasks, outOf }: Pattern): string {
  return `in ${tasks} of ${outOf} tasks`;
}
