import { ERROR_CLASSES } from "../../model/failure.js";
import { TASK_OUTCOMES, type TaskOutcome } from "../events/event.js";
import { outcomeAt } from "../tasks/outcome.js";
import { CALL_COUNTS, type CapabilitySummary, TASK_COUNTS, type TaskSummary } from "../tasks/summary.js";
import { Histogram, type PackedHistogram } from "./histogram.js";

export type Dimension = "tenant" | "domain" | "capability" | "interface";

type PackedTally = [
  tasks: number[],
  outcomes: number[],
  calls: number[],
  errors: number[],
  taskLatency: PackedHistogram,
  callLatency: PackedHistogram,
];

/** The tenant's own tally has the id "". */
export type PackedTotals = [dimension: Dimension, id: string, tally: PackedTally][];

function addAll(sums: number[], counts: readonly number[]): void {
  for (let index = 0; index < counts.length; index += 1) sums[index] = (sums[index] ?? 0) + (counts[index] ?? 0);
}

function addOne(sums: number[], index: number): void {
  sums[index] = (sums[index] ?? 0) + 1;
}

/** The sums for one tenant, domain, capability or interface. Each list is in the order of its names. */
export class Tally {
  readonly tasks = TASK_COUNTS.map(() => 0);
  readonly outcomes = TASK_OUTCOMES.map(() => 0);
  readonly calls = CALL_COUNTS.map(() => 0);
  readonly errors = ERROR_CLASSES.map(() => 0);
  readonly taskLatency = new Histogram();
  /** Kept only for a capability. */
  readonly callLatency = new Histogram();

  addTask(outcome: TaskOutcome, durationMs: number | null, counts: readonly number[]): void {
    addAll(this.tasks, counts);
    addOne(this.outcomes, TASK_OUTCOMES.indexOf(outcome));
    if (durationMs !== null) this.taskLatency.add(durationMs);
  }

  addCalls([, , counts, , errors]: CapabilitySummary): void {
    addAll(this.calls, counts);
    for (const error of errors) addOne(this.errors, ERROR_CLASSES.indexOf(error));
  }

  merge([tasks, outcomes, calls, errors, taskLatency, callLatency]: PackedTally): void {
    addAll(this.tasks, tasks);
    addAll(this.outcomes, outcomes);
    addAll(this.calls, calls);
    addAll(this.errors, errors);
    this.taskLatency.merge(taskLatency);
    this.callLatency.merge(callLatency);
  }

  pack(): PackedTally {
    return [this.tasks, this.outcomes, this.calls, this.errors, this.taskLatency.pack(), this.callLatency.pack()];
  }
}

/** The tallies of a set of tasks. A task counts in every domain, capability and interface that it touched. */
export class Totals {
  /** When a task that waits becomes abandoned, and these totals change with no new event. */
  goodUntil = Number.MAX_SAFE_INTEGER;
  readonly by: Record<Dimension, Map<string, Tally>> = {
    tenant: new Map(),
    domain: new Map(),
    capability: new Map(),
    interface: new Map(),
  };

  tally(dimension: Dimension, id: string): Tally {
    let tally = this.by[dimension].get(id);
    if (tally === undefined) {
      tally = new Tally();
      this.by[dimension].set(id, tally);
    }
    return tally;
  }

  add(summary: TaskSummary, now: number): void {
    const [stated, abandonedAt, durationMs, counts, domains, interfaces, capabilities] = summary;
    const outcome = outcomeAt({ outcome: stated, abandonedAt: abandonedAt ?? undefined }, now);
    if (abandonedAt !== null && abandonedAt > now) this.goodUntil = Math.min(this.goodUntil, abandonedAt);
    const wholes = [this.tally("tenant", ""), ...interfaces.map((id) => this.tally("interface", id))];
    for (const tally of wholes) tally.addTask(outcome, durationMs, counts);
    for (const id of domains) this.tally("domain", id).addTask(outcome, durationMs, counts);
    for (const capability of capabilities) {
      const [id, domain, , durationsMs] = capability;
      const own = this.tally("capability", id);
      own.addTask(outcome, durationMs, counts);
      own.addCalls(capability);
      for (const ms of durationsMs) own.callLatency.add(ms);
      for (const tally of wholes) tally.addCalls(capability);
      if (domain !== null && domains.includes(domain)) this.tally("domain", domain).addCalls(capability);
    }
  }

  merge(packed: PackedTotals): void {
    for (const [dimension, id, tally] of packed) this.tally(dimension, id).merge(tally);
  }

  pack(): PackedTotals {
    const packed: PackedTotals = [];
    for (const [dimension, tallies] of Object.entries(this.by)) {
      for (const [id, tally] of tallies) packed.push([dimension as Dimension, id, tally.pack()]);
    }
    return packed;
  }
}
