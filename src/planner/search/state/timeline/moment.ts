import type { Figures } from "../../problem.js";
import type { Action } from "../task/task.js";

/** A step that has started. It is shared by later moments until it ends or loses a claim. */
export interface Running {
  /** The action's index in the task. */
  index: number;
  action: Action;
  end: number;
  /** The facts that it will supply: those that it provides, that are wanted, and that no overlapping step removes. */
  claims: readonly number[];
}

/** A schedule up to one instant. Steps start in order of time, so all that matters of the past is here. */
export interface Moment {
  now: number;
  /** In ascending order. A step's `removes` count from its start, and its claims from its end. */
  facts: readonly number[];
  /** By action, then by end. */
  running: readonly Running[];
  /** Of the steps started so far. Its `latency` is when the last of them ends. */
  figures: Figures;
  /** Units taken from each budget pool. */
  spent: readonly number[];
  /** The operator of each step so far, in ascending order. Kept only where a whole-plan constraint may ask. */
  used: readonly number[];
  parent?: Moment;
  /** The step whose start led here. */
  started?: Running;
}

/** Moments with one key have the same futures, and differ only in time and in figures. */
export function keyOf({ facts, running, used }: Moment): string {
  return `${facts}|${running.map(({ index, claims }) => `${index}:${claims}`).join(";")}|${[...new Set(used)]}`;
}

/** Whether `a` is nowhere later or dearer than `b`, which has the same key. Figures are compared elsewhere. */
export function isNoLater(a: Moment, b: Moment): boolean {
  return (
    a.now <= b.now &&
    a.running.every(({ end }, at) => end <= (b.running[at] as Running).end) &&
    a.spent.every((units, pool) => units <= (b.spent[pool] as number)) &&
    isWithin(a.used, b.used)
  );
}

/** Both are in ascending order, and may repeat an item. */
function isWithin(part: readonly number[], whole: readonly number[]): boolean {
  let found = 0;
  for (const item of whole) if (item === part[found]) found++;
  return found === part.length;
}

/** The facts that will hold when every running step has ended. */
export function eventualFacts({ facts, running }: Moment): number[] {
  return union(
    facts,
    running.flatMap((step) => step.claims),
  );
}

export function union(a: readonly number[], b: readonly number[]): number[] {
  return [...new Set([...a, ...b])].sort((x, y) => x - y);
}

export function intersects(a: readonly number[], b: readonly number[]): boolean {
  return a.some((item) => b.includes(item));
}
