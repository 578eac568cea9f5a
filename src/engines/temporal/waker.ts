import type { RunKey, Store } from "../../store/store.js";
import { Gathering } from "./gathering.js";
import type { TemporalSettings } from "./options.js";
import type { RunGroup } from "./protocol.js";
import { LARGEST_GROUP, Rosters } from "./rosters.js";
import { withSdk } from "./sdk.js";

const FIRST_REMINDER_MS = 15_000;
const LONGEST_REMINDER_MS = 300_000;
const SWEPT_AT_ONCE = 10;

export interface WakerMeans {
  store: Store;
  shareOf(tenant: string): number;
  /** How long a sweep leaves a due run to whoever made it due. Default: no time. */
  graceMs?: number;
  onError(error: unknown, run: RunKey): void;
}

export interface Workflows {
  /** One run is given to its own workflow, and several to a new one that they share. Returns the workflow's id. */
  wake(group: RunGroup, share: number): Promise<string>;
  /** Whether the workflow has a task that awaits a worker. False if that cannot be told. */
  isQueued(workflowId: string): Promise<boolean>;
  close(): Promise<void>;
}

interface Reminder {
  run: RunKey;
  at: number;
  pauseMs: number;
  /** Where the last sweep put the run. */
  workflowId?: string;
}

/**
 * Tells Temporal of the runs that have work to do. The store is the outbox: a run whose signal was lost, or
 * whose workflow was, is still due, and a sweep finds it.
 */
export class Waker {
  private readonly workflows: Workflows;
  private readonly means: WakerMeans;
  private readonly reminders = new Map<string, Reminder>();
  private readonly gathering: Gathering;
  private readonly underWay = new Set<Promise<unknown>>();
  private isFailing = false;
  private closing: Promise<void> | undefined;
  private closed = false;

  static async open(settings: TemporalSettings, means: WakerMeans): Promise<Waker> {
    const { WorkflowClient } = await withSdk(() => import("./client.js"));
    return new Waker(new WorkflowClient(settings), means);
  }

  constructor(workflows: Workflows, means: WakerMeans) {
    this.workflows = workflows;
    this.means = means;
    this.gathering = new Gathering(new Rosters(means.store), async (group) => (await this.send(group)) !== undefined);
  }

  /** For a run that has no workflow yet, and may never need one of its own. */
  offer(run: RunKey): void {
    if (!this.closing) this.gathering.add(run);
  }

  /** Signals the run's own workflow, and says whether Temporal has heard. It never rejects, and need not be awaited. */
  async wake({ tenant, runId }: RunKey): Promise<boolean> {
    return (await this.send({ tenant, runIds: [runId] })) !== undefined;
  }

  /** Wakes the due runs that seem forgotten, and returns how many. */
  async sweep(limit: number): Promise<number> {
    const due = await this.means.store.due(limit + this.reminders.size);
    const groups = groupsOf(this.forgottenAmong(due), ({ run, workflowId }) => `${workflowId}\0${run.tenant}`);
    let count = 0;
    for (let start = 0; start < groups.length; start += SWEPT_AT_ONCE) {
      const heard = await Promise.all(groups.slice(start, start + SWEPT_AT_ONCE).map((group) => this.remind(group)));
      const woken = heard.reduce((sum, each) => sum + each, 0);
      // Temporal is down, or has a backlog. Either way the rest can wait for the next sweep.
      if (woken === 0) break;
      count += woken;
    }
    return count;
  }

  close(): Promise<void> {
    this.closing ??= this.shut();
    return this.closing;
  }

  private async shut(): Promise<void> {
    await this.gathering.flush();
    this.closed = true;
    await Promise.allSettled(this.underWay);
    await this.workflows.close();
  }

  /** The SDK retries from a timer. On a closed connection that throws where nobody can catch it, and the call never ends. */
  private holdOpenFor<Result>(call: Promise<Result>): Promise<Result> {
    const held = call.finally(() => this.underWay.delete(held));
    this.underWay.add(held);
    return held;
  }

  private forgottenAmong(due: readonly RunKey[]): Reminder[] {
    const now = Date.now();
    const dueIds = new Set(due.map(({ runId }) => runId));
    for (const runId of this.reminders.keys()) if (!dueIds.has(runId)) this.reminders.delete(runId);
    return due.flatMap((run) => {
      const reminder = this.reminders.get(run.runId) ?? {
        run,
        at: now + (this.means.graceMs ?? 0),
        pauseMs: FIRST_REMINDER_MS,
      };
      this.reminders.set(run.runId, reminder);
      return reminder.at <= now ? [reminder] : [];
    });
  }

  /** It looks first: offering again runs that only queue would add to the very backlog that delays them. */
  private async remind(group: readonly Reminder[]): Promise<number> {
    const [first] = group;
    if (first === undefined || this.closing) return 0;
    const last = first.workflowId;
    const isQueued = last !== undefined && !this.isFailing && (await this.holdOpenFor(this.workflows.isQueued(last)));
    const runIds = group.map(({ run }) => run.runId);
    const workflowId = isQueued ? last : await this.send({ tenant: first.run.tenant, runIds });
    if (workflowId === undefined) return 0;
    for (const reminder of group) {
      reminder.workflowId = workflowId;
      reminder.at = Date.now() + reminder.pauseMs;
      reminder.pauseMs = Math.min(reminder.pauseMs * 2, LONGEST_REMINDER_MS);
    }
    return isQueued ? 0 : group.length;
  }

  /** Returns the id of the workflow that has the runs, or nothing if Temporal did not hear. */
  private async send(group: RunGroup): Promise<string | undefined> {
    if (this.closed) return undefined;
    const { tenant, runIds } = group;
    try {
      const workflowId = await this.holdOpenFor(this.workflows.wake(group, this.means.shareOf(tenant)));
      this.isFailing = false;
      return workflowId;
    } catch (error) {
      // One report for an outage, however many runs meet it.
      if (!this.isFailing) this.means.onError(error, { tenant, runId: runIds[0] ?? "" });
      this.isFailing = true;
      return undefined;
    }
  }
}

/** The items of each group have the same key. The groups are in the order of their first items. */
function groupsOf<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  const groups: Item[][] = [];
  const open = new Map<string, Item[]>();
  for (const item of items) {
    const group = open.get(keyOf(item));
    if (group !== undefined && group.length < LARGEST_GROUP) group.push(item);
    else {
      const next = [item];
      groups.push(next);
      open.set(keyOf(item), next);
    }
  }
  return groups;
}
