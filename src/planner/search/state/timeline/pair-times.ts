import { ENTRIES_PER_UNIT } from "../bounds/relaxation.js";
import type { Action, Task } from "../task/task.js";
import type { Moment } from "./moment.js";
import { clash } from "./timeline.js";

/** Its work grows with the product of these. */
const MAX_FACTS = 128;
const MAX_ACTIONS = 128;

/**
 * Temporal h² (Haslum and Geffner): the earliest that each pair of facts can hold together. It bounds latency as a
 * critical path does, but it also sees that a record which is unlocked for an edit must be locked again after it.
 */
export class PairTimes {
  /** The effort of the last `bound`. */
  effort = 0;
  private readonly times: Float64Array;
  /** For each action, the earliest that it can end. */
  private readonly ends: Float64Array;
  /** For each action, the actions that may overlap it. */
  private readonly partners: number[][];
  private changed = false;

  static suits(task: Task): boolean {
    return task.factCount <= MAX_FACTS && task.actions.length <= MAX_ACTIONS;
  }

  constructor(private readonly task: Task) {
    const { factCount, actions } = task;
    this.times = new Float64Array(factCount * factCount);
    this.ends = new Float64Array(actions.length);
    this.partners = actions.map((action) =>
      [...actions.keys()].filter((other) => {
        const partner = actions[other] as Action;
        return !clash(action, partner) && !clash(partner, action);
      }),
    );
  }

  /** No plan that continues the moment reaches the goal sooner. */
  bound({ now, facts, running }: Moment): number {
    const { actions, factCount, goal } = this.task;
    const coming = running.flatMap(({ claims, end }) => claims.map((fact) => [fact, end] as const));
    const known = [...facts.map((fact) => [fact, now] as const), ...coming];
    this.times.fill(Infinity);
    this.ends.fill(Infinity);
    for (const [one, time] of known) for (const [other, its] of known) this.lower(one, other, Math.max(time, its));
    const releases = actions.map((action) =>
      running.reduce((time, step) => (clash(step.action, action) ? Math.max(time, step.end) : time), now),
    );
    let rounds = 2;
    do {
      this.changed = false;
      for (let index = 0; index < actions.length; index++) this.apply(index, releases[index] as number, coming);
      rounds++;
    } while (this.changed);
    this.effort = Math.ceil((6 * rounds * actions.length * factCount) / ENTRIES_PER_UNIT);
    return this.together(goal, now);
  }

  private apply(index: number, release: number, coming: readonly (readonly [number, number])[]): void {
    const { needs, provides, removes, source } = this.task.actions[index] as Action;
    const { factCount } = this.task;
    const ready = this.together(needs, release);
    if (ready === Infinity) return;
    const end = (source.opensAt?.(ready) ?? ready) + source.latency;
    if (end < (this.ends[index] as number)) this.endAt(index, end, coming);
    // A fact that holds when the action starts, and that it leaves alone, holds with all that it provides.
    for (let kept = 0; kept < factCount; kept++) {
      let start = this.times[kept * factCount + kept] as number;
      for (let at = 0; at < needs.length; at++) {
        start = Math.max(start, this.times[kept * factCount + (needs[at] as number)] as number);
      }
      const time = Math.max(end, start + source.latency);
      for (let at = 0; at < provides.length; at++) {
        const fact = provides[at] as number;
        if (time < (this.times[kept * factCount + fact] as number) && !removes.includes(kept))
          this.lower(kept, fact, time);
      }
    }
  }

  /** Pairs what an action provides with itself, and with what arrives while it runs. */
  private endAt(index: number, end: number, coming: readonly (readonly [number, number])[]): void {
    const { provides, removes } = this.task.actions[index] as Action;
    this.ends[index] = end;
    for (const fact of provides) {
      for (const other of provides) this.lower(fact, other, end);
      for (const [other, time] of coming) if (!removes.includes(other)) this.lower(fact, other, Math.max(end, time));
      for (const partner of this.partners[index] as number[]) {
        const time = Math.max(end, this.ends[partner] as number);
        const action = this.task.actions[partner] as Action;
        if (time === Infinity || action.removes.includes(fact)) continue;
        for (const other of action.provides) if (!removes.includes(other)) this.lower(fact, other, time);
      }
    }
  }

  private together(facts: readonly number[], from: number): number {
    const { factCount } = this.task;
    let time = from;
    for (const one of facts)
      for (const other of facts) time = Math.max(time, this.times[one * factCount + other] as number);
    return time;
  }

  private lower(one: number, other: number, time: number): void {
    const { factCount } = this.task;
    if (time >= (this.times[one * factCount + other] as number)) return;
    this.times[one * factCount + other] = time;
    this.times[other * factCount + one] = time;
    this.changed = true;
  }
}
