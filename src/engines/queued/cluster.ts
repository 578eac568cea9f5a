import { OverloadedError } from "../../model/overloaded.js";
import type { Run } from "../../model/run.js";
import type { Action } from "../../runtime/actions/action.js";
import type { NewRun } from "../../runtime/machine.js";
import type { RunKey } from "../../store/store.js";
import type { CompiledCatalog } from "../compiled-catalog.js";
import type { Drive } from "../local/engine.js";
import { TemporalEngine } from "../temporal/engine.js";
import type { TemporalSettings } from "../temporal/options.js";
import { Waker } from "../temporal/waker.js";
import { Backlog } from "./backlog.js";
import { type Conductor, type ConductorMeans, joined } from "./conductor.js";
import type { Load } from "./fair-queue.js";

const RETRY_WHEN_FULL_MS = 1000;
const RECOUNT_WHEN_FULL_MS = 100;
const LONGEST_WAIT_MS = 30_000;
/** A run is due for a moment between every wake and its turn. */
const SWEEP_GRACE_MS = 5000;

/** Admits and stores runs, and leaves them to the workers. */
export class ClusterConductor implements Conductor {
  private readonly means: ConductorMeans;
  private readonly engine: TemporalEngine;
  private readonly backlog: Backlog;

  static async open(settings: TemporalSettings, means: ConductorMeans): Promise<ClusterConductor> {
    const { store, quotas, onError } = means;
    const shareOf = (tenant: string): number => quotas.of(tenant).share;
    const waker = await Waker.open(settings, { store, shareOf, graceMs: SWEEP_GRACE_MS, onError });
    return new ClusterConductor(new TemporalEngine(means, waker), means);
  }

  private constructor(engine: TemporalEngine, means: ConductorMeans) {
    this.engine = engine;
    this.means = means;
    this.backlog = new Backlog(means.store);
  }

  loadOf(tenant: string): Load {
    return this.backlog.loadOf(tenant);
  }

  async start(run: NewRun, compiled: CompiledCatalog, key: string | undefined, drive: Drive): Promise<Run> {
    const { tenant } = run.principal;
    // The first count may be one that began before the last run was stored.
    for (let counts = 0; counts < 2 && this.refusalFor(tenant) !== undefined; counts++) {
      await this.backlog.recount(RECOUNT_WHEN_FULL_MS);
    }
    const refusal = this.refusalFor(tenant);
    if (refusal !== undefined) throw refusal;
    // No worker has a governed tool, or the request that waits for one.
    const engine = run.filing?.tool === undefined ? this.engine : this.means.local;
    const store = (): Promise<Run> => engine.start(run, compiled, key, { ...drive, until: "stored" });
    return this.follow(await this.backlog.admit(tenant, store), drive);
  }

  async resume(key: RunKey, action: Action | undefined, drive: Drive): Promise<Run> {
    return this.follow(await this.engine.resume(key, action, { ...drive, until: "stored" }), drive);
  }

  async join(key: RunKey, run: Run, drive: Drive): Promise<Run> {
    return this.follow(await joined(this.means, key, run), drive);
  }

  async recover(limit: number): Promise<number> {
    await this.backlog.recount();
    return this.engine.recover(limit);
  }

  close(): Promise<void> {
    return this.engine.close();
  }

  /** Here every run queues for a moment, so even a queue of no length lets one through. */
  private refusalFor(tenant: string): Error | undefined {
    const { quotas } = this.means;
    const { maxQueuedRuns, maxActiveRuns = 0 } = quotas.of(tenant);
    const { active, queued } = this.backlog.loadOf(tenant);
    if (queued >= Math.max(1, maxQueuedRuns + Math.max(0, maxActiveRuns - active))) {
      return new OverloadedError("QUEUE_FULL", "The tenant's queue of runs is full.", RETRY_WHEN_FULL_MS);
    }
    if (this.backlog.queued >= Math.max(1, quotas.node.maxQueuedRuns)) {
      return new OverloadedError("OVERLOADED", "The service's queue of runs is full.", RETRY_WHEN_FULL_MS);
    }
    return undefined;
  }

  private follow(run: Run, { until }: Drive): Promise<Run> {
    return this.means.watcher.settled(run, until === "stored" ? 0 : LONGEST_WAIT_MS);
  }
}
