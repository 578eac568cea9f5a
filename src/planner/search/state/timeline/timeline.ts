import type { Operator, Problem } from "../../problem.js";
import { atMost } from "../../tolerance.js";
import type { TimedStep } from "../plan/timed-step.js";
import { type Action, flagsOf, type Task } from "../task/task.js";
import { ForcedStarts } from "./forced-starts.js";
import { intersects, type Moment, type Running, union } from "./moment.js";
import { NO_FIGURES, withStep } from "./step-figures.js";

/** The moves between moments: start a step, or wait for the next one to end. They reach a best schedule. */
export class Timeline {
  private readonly forced: ForcedStarts;

  constructor(
    private readonly problem: Problem,
    private readonly task: Task,
  ) {
    this.forced = new ForcedStarts(task);
  }

  first(): Moment {
    const spent = this.problem.pools.map(() => 0);
    return { now: 0, facts: union(this.task.given, []), running: [], figures: NO_FIGURES, spent, used: [] };
  }

  isFinal({ running, facts }: Moment): boolean {
    const holds = new Set(facts);
    return running.length === 0 && this.task.goal.every((fact) => holds.has(fact));
  }

  *next(moment: Moment): Generator<Moment> {
    const holds = flagsOf(moment.facts, this.task.factCount);
    const forced = this.forced.at(moment, holds);
    for (const index of forced ?? this.task.actions.keys()) {
      const action = this.task.actions[index] as Action;
      const started = action.needs.every((fact) => holds[fact]) && this.start(moment, index, action, holds);
      if (started) yield started;
    }
    if (!forced && moment.running.length > 0) yield this.wait(moment);
  }

  private wait(moment: Moment): Moment {
    const now = nextEnd(moment);
    const landed = moment.running.flatMap((step) => (step.end <= now ? step.claims : []));
    const running = moment.running.filter((step) => step.end > now);
    return { ...moment, now, facts: union(moment.facts, landed), running, parent: moment, started: undefined };
  }

  private start(moment: Moment, index: number, action: Action, holds: Uint8Array): Moment | undefined {
    const { source, removes, operator } = action;
    const now = source.opensAt?.(moment.now) ?? moment.now;
    // A window that opens later is reached by waiting first, unless nothing ends before it.
    if (now > moment.now && now >= nextEnd(moment)) return undefined;
    if (moment.running.some((step) => clash(step.action, action)) || !this.fitsPools(moment, source)) return undefined;

    const end = now + source.latency;
    const others = this.withoutClaims(moment.running, removes);
    if (!others) return undefined;
    const claims = action.provides.filter(
      (fact) =>
        (!holds[fact] || removes.includes(fact)) &&
        !others.some((step) => step.action.removes.includes(fact) || (step.end <= end && step.claims.includes(fact))),
    );
    const firstUse = this.problem.judge !== undefined && !moment.used.includes(operator);
    if (claims.length === 0 && !firstUse) return undefined;

    const started = { index, action, end, claims };
    return {
      now,
      facts: removes.length > 0 ? moment.facts.filter((fact) => !removes.includes(fact)) : moment.facts,
      running: [...others, started].sort((a, b) => a.index - b.index || a.end - b.end),
      figures: withStep(moment.figures, source, end),
      spent: moment.spent.map((units, pool) => units + (this.problem.pools[pool]?.budget ? unitsOf(source, pool) : 0)),
      used: this.problem.judge ? [...moment.used, operator].sort((a, b) => a - b) : moment.used,
      parent: moment,
      started,
    };
  }

  /** Undefined if that leaves a running step with no purpose: the schedule without that step is better. */
  private withoutClaims(running: readonly Running[], removed: readonly number[]): Running[] | undefined {
    const kept: Running[] = [];
    for (const step of running) {
      if (!intersects(step.claims, removed)) {
        kept.push(step);
        continue;
      }
      const claims = step.claims.filter((fact) => !removed.includes(fact));
      const mayBeAskedFor = this.problem.judge !== undefined && kept.at(-1)?.index !== step.index;
      if (claims.length === 0 && !mayBeAskedFor) return undefined;
      kept.push({ ...step, claims });
    }
    return kept;
  }

  private fitsPools({ running, spent }: Moment, source: Operator): boolean {
    return source.uses.every(({ pool }) => {
      const { capacity, budget } = this.problem.pools[pool] ?? { capacity: 0, budget: false };
      if (!budget && source.latency === 0) return true;
      const taken = budget
        ? (spent[pool] as number)
        : running.reduce((units, step) => units + unitsOf(step.action.source, pool), 0);
      return taken + unitsOf(source, pool) <= atMost(capacity);
    });
  }
}

export function unitsOf(operator: Operator, pool: number): number {
  return operator.uses.reduce((units, use) => units + (use.pool === pool ? use.units : 0), 0);
}

/** The steps that led to a moment, in order of their starts. */
export function stepsTo(moment: Moment): TimedStep[] {
  const steps: TimedStep[] = [];
  for (let at: Moment | undefined = moment; at; at = at.parent) {
    if (at.started) steps.push({ action: at.started.action, provides: at.started.claims, end: at.started.end });
  }
  return steps.reverse();
}

function nextEnd({ running }: Moment): number {
  return running.reduce((time, step) => Math.min(time, step.end), Infinity);
}

/** Whether `next` must wait for `running` to end. */
export function clash(running: Action, next: Action): boolean {
  if (intersects(next.removes, running.needs)) return true;
  if (running.source.write && next.mandatoryRead) return true;
  if (running.mandatoryRead && next.source.write) return true;
  return (running.source.write || next.source.write) && intersects(running.source.resources, next.source.resources);
}
