import { OverloadedError } from "../../model/overloaded.js";
import type { Run } from "../../model/run.js";
import type { Action } from "../../runtime/actions/action.js";
import type { NewRun } from "../../runtime/machine.js";
import { showRun } from "../../store/load-run.js";
import type { RunKey } from "../../store/store.js";
import type { CompiledCatalog } from "../compiled-catalog.js";
import { approverOf, Consents } from "../consent.js";
import { loadToDrive } from "../local/crash-loops.js";
import type { Drive } from "../local/engine.js";
import { isLeftToAnother } from "../wrong-catalog.js";
import { type Conductor, type ConductorMeans, joined } from "./conductor.js";
import { FairQueue, type Load } from "./fair-queue.js";

const RETRY_WHEN_FULL_MS = 1000;
/** How long a caller that asked for a settled run, as an MCP tool does, is kept waiting. */
const LONGEST_WAIT_MS = 30_000;

/** Drives runs in this process, a bounded number at once. The rest wait on disk, where any node may find them. */
export class InProcessConductor implements Conductor {
  private readonly means: ConductorMeans;
  private readonly queue: FairQueue<RunKey>;
  private readonly consents: Consents;
  /** The runs in the queue, and those being stored for it. */
  private readonly queued = new Set<string>();
  private readonly arriving = new Map<string, number>();
  private closed = false;

  constructor(means: ConductorMeans) {
    const { quotas } = means;
    this.means = means;
    this.consents = new Consents(means.store);
    this.queue = new FairQueue({ total: () => quotas.node.maxActiveRuns, of: (tenant) => quotas.of(tenant) });
  }

  loadOf(tenant: string): Load {
    return this.queue.loadOf(tenant);
  }

  async start(run: NewRun, compiled: CompiledCatalog, startKey: string | undefined, drive: Drive): Promise<Run> {
    const key = { tenant: run.principal.tenant, runId: run.runId };
    const stored: Drive = { ...drive, until: "stored" };
    const { local } = this.means;
    if (!this.queue.hasRoom(key.tenant)) {
      const start = (): Promise<Run> => local.start({ ...run, queued: true }, compiled, startKey, stored);
      const store = (): Promise<Run> => this.consents.before(key, drive.autoApprover, start);
      return this.follow(await this.enqueue(key, run.priority ?? 0, store), drive);
    }
    this.queue.occupy(key.tenant);
    return this.follow(await this.inSlot(key, local.start(run, compiled, startKey, stored)), drive);
  }

  /** A person's action never queues: it takes a slot even if none is free. */
  async resume(key: RunKey, action: Action | undefined, drive: Drive): Promise<Run> {
    if (action === undefined && this.queued.has(key.runId)) {
      return this.follow(await showRun(this.means.store, key), drive);
    }
    this.queue.occupy(key.tenant);
    const resuming = this.means.local.resume(key, action, { ...drive, until: "stored" });
    return this.follow(await this.inSlot(key, resuming), drive);
  }

  async join(key: RunKey, run: Run, drive: Drive): Promise<Run> {
    return this.follow(this.queued.has(key.runId) ? run : await joined(this.means, key, run), drive);
  }

  async recover(limit: number): Promise<number> {
    const due = await this.means.local.due(limit + this.queued.size);
    const found = due.filter(({ runId }) => !this.queued.has(runId));
    for (const key of found) {
      this.queued.add(key.runId);
      this.queue.add(key.tenant, key, 0);
    }
    this.drain();
    return found.length;
  }

  async close(): Promise<void> {
    this.closed = true;
  }

  private async enqueue(key: RunKey, priority: number, store: () => Promise<Run>): Promise<Run> {
    const { tenant, runId } = key;
    this.requireQueueRoom(tenant);
    this.queued.add(runId);
    this.countArrival(tenant, 1);
    try {
      const run = await store();
      this.queue.add(tenant, key, priority);
      return run;
    } catch (error) {
      this.queued.delete(runId);
      throw error;
    } finally {
      this.countArrival(tenant, -1);
      this.drain();
    }
  }

  private requireQueueRoom(tenant: string): void {
    const { quotas } = this.means;
    const own = this.queue.loadOf(tenant).queued + (this.arriving.get(tenant) ?? 0);
    if (own >= quotas.of(tenant).maxQueuedRuns) {
      throw new OverloadedError("QUEUE_FULL", "The tenant's queue of runs is full.", RETRY_WHEN_FULL_MS);
    }
    if (this.queued.size >= quotas.node.maxQueuedRuns) {
      throw new OverloadedError("OVERLOADED", "The service's queue of runs is full.", RETRY_WHEN_FULL_MS);
    }
  }

  private countArrival(tenant: string, change: number): void {
    this.arriving.set(tenant, (this.arriving.get(tenant) ?? 0) + change);
  }

  private drain(): void {
    while (!this.closed) {
      const key = this.queue.next();
      if (key === undefined) return;
      this.inSlot(key, this.carryOn(key)).catch((error: unknown) => {
        if (!isLeftToAnother(error)) this.means.onError(error, key);
      });
    }
  }

  private async carryOn(key: RunKey): Promise<void> {
    const { store, local } = this.means;
    try {
      const [summary, consent] = await Promise.all([store.summary(key), this.consents.find(key)]);
      // Another node may have driven it since, or someone may have cancelled it.
      if (summary?.status === "RUNNING" || summary?.status === "PAUSED") {
        const autoApprover = consent && approverOf(consent, (await loadToDrive(store, key)).state);
        await local.resume(key, undefined, { until: "stored", autoApprover });
      }
      // The run is under way by now, and keeps its slot whatever becomes of this.
      if (consent !== undefined) await this.consents.forget(key).catch((error) => this.means.onError(error, key));
    } finally {
      this.queued.delete(key.runId);
    }
  }

  /** Frees the run's slot once this process has let go of it. */
  private inSlot<Result>(key: RunKey, driving: Promise<Result>): Promise<Result> {
    const free = (): void => {
      this.queue.free(key.tenant);
      this.drain();
    };
    driving.then(() => this.means.local.released(key)).then(free, free);
    return driving;
  }

  private async follow(run: Run, { until }: Drive): Promise<Run> {
    const { local, store, watcher } = this.means;
    if (run.status !== "RUNNING") {
      // The view may be ahead of the disk, and no one may hear of an end or a confirmation that is not there.
      const session = await local.released(run);
      return session?.state.status === run.status ? run : showRun(store, run);
    }
    return watcher.settled(run, until === "stored" ? 0 : LONGEST_WAIT_MS);
  }
}
