import type { RunKey, Store } from "../../store/store.js";
import type { TemporalSettings } from "./options.js";
import { withSdk } from "./sdk.js";

const FIRST_REMINDER_MS = 15_000;
const LONGEST_REMINDER_MS = 300_000;
const SWEPT_AT_ONCE = 10;

export interface WakerMeans {
  store: Store;
  shareOf(tenant: string): number;
  /** How long a sweep leaves a due run to whoever made it due. */
  graceMs: number;
  onError(error: unknown, run: RunKey): void;
}

export interface Workflows {
  wake(run: RunKey, share: number): Promise<void>;
  /** Whether the run's workflow already has a task that awaits a worker. False if that cannot be told. */
  isQueued(run: RunKey): Promise<boolean>;
  close(): Promise<void>;
}

/**
 * Tells Temporal of the runs that have work to do. The store is the outbox: a run whose signal was lost, or
 * whose workflow was, is still due, and a sweep finds it.
 */
export class Waker {
  private readonly workflows: Workflows;
  private readonly means: WakerMeans;
  private readonly reminders = new Map<string, { at: number; pauseMs: number }>();
  private readonly underWay = new Set<Promise<unknown>>();
  private isFailing = false;
  private closed = false;

  static async open(settings: TemporalSettings, means: WakerMeans): Promise<Waker> {
    const { WorkflowClient } = await withSdk(() => import("./client.js"));
    return new Waker(new WorkflowClient(settings), means);
  }

  constructor(workflows: Workflows, means: WakerMeans) {
    this.workflows = workflows;
    this.means = means;
  }

  /** Says whether Temporal has heard. It never rejects, and need not be awaited. */
  wake(run: RunKey): Promise<boolean> {
    return this.closed ? Promise.resolve(false) : this.holdOpenFor(this.signal(run));
  }

  /** Wakes the due runs that seem forgotten, and returns how many. */
  async sweep(limit: number): Promise<number> {
    const due = await this.means.store.due(limit + this.reminders.size);
    const forgotten = this.forgottenAmong(due);
    let count = 0;
    for (let start = 0; start < forgotten.length; start += SWEPT_AT_ONCE) {
      const heard = await Promise.all(forgotten.slice(start, start + SWEPT_AT_ONCE).map((run) => this.remind(run)));
      count += heard.filter(Boolean).length;
      // Temporal is down, or has a backlog. Either way the rest can wait for the next sweep.
      if (!heard.includes(true)) break;
    }
    return count;
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    await Promise.all(this.underWay);
    await this.workflows.close();
  }

  /** The SDK retries from a timer. On a closed connection that throws where nobody can catch it, and the call never ends. */
  private holdOpenFor<Result>(call: Promise<Result>): Promise<Result> {
    const held = call.finally(() => this.underWay.delete(held));
    this.underWay.add(held);
    return held;
  }

  private forgottenAmong(due: readonly RunKey[]): RunKey[] {
    const now = Date.now();
    const dueIds = new Set(due.map(({ runId }) => runId));
    for (const runId of this.reminders.keys()) if (!dueIds.has(runId)) this.reminders.delete(runId);
    return due.filter(({ runId }) => {
      const reminder = this.reminders.get(runId) ?? { at: now + this.means.graceMs, pauseMs: FIRST_REMINDER_MS };
      this.reminders.set(runId, reminder);
      return reminder.at <= now;
    });
  }

  /** It looks first: signals to runs that only queue would add to the very backlog that delays them. */
  private async remind(run: RunKey): Promise<boolean> {
    if (this.closed) return false;
    const isQueued = !this.isFailing && (await this.holdOpenFor(this.workflows.isQueued(run)));
    if (!isQueued && !(await this.wake(run))) return false;
    const pauseMs = this.reminders.get(run.runId)?.pauseMs ?? FIRST_REMINDER_MS;
    this.reminders.set(run.runId, { at: Date.now() + pauseMs, pauseMs: Math.min(pauseMs * 2, LONGEST_REMINDER_MS) });
    return !isQueued;
  }

  private async signal(run: RunKey): Promise<boolean> {
    try {
      await this.workflows.wake(run, this.means.shareOf(run.tenant));
      this.isFailing = false;
      return true;
    } catch (error) {
      // One report for an outage, however many runs meet it.
      if (!this.isFailing) this.means.onError(error, run);
      this.isFailing = true;
      return false;
    }
  }
}
