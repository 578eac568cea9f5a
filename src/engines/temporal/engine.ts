import { RumoError } from "../../model/diagnostic.js";
import { hasEnded, type Run } from "../../model/run.js";
import type { Action } from "../../runtime/actions/action.js";
import type { NewRun } from "../../runtime/machine.js";
import { loadRun } from "../../store/load-run.js";
import { showState } from "../../store/show-state.js";
import type { RunKey, Store } from "../../store/store.js";
import type { CompiledCatalog } from "../compiled-catalog.js";
import { Consents } from "../consent.js";
import type { Engine, EngineMeans } from "../engine.js";
import type { Drive, LocalEngine, Until } from "../local/engine.js";
import type { RunWatcher } from "../watcher.js";
import type { Waker } from "./waker.js";

const HAND_OFF: Drive = { until: "stored", handOff: true };

/** Checks and stores what callers ask, and leaves every call of a handler to the workers. */
export class TemporalEngine implements Engine {
  private readonly local: LocalEngine;
  private readonly store: Store;
  private readonly watcher: RunWatcher;
  private readonly waker: Waker;
  private readonly consents: Consents;

  constructor({ local, store, watcher }: EngineMeans, waker: Waker) {
    this.watcher = watcher;
    this.local = local;
    this.store = store;
    this.waker = waker;
    this.consents = new Consents(store);
  }

  async start(run: NewRun, compiled: CompiledCatalog, startKey: string | undefined, drive: Drive): Promise<Run> {
    const key = { tenant: run.principal.tenant, runId: run.runId };
    const stored = await this.consents.before(key, drive.autoApprover, () =>
      this.local.start({ ...run, queued: true }, compiled, startKey, { ...HAND_OFF, asked: drive.asked }),
    );
    this.waker.offer(key);
    return this.follow(stored, drive.until);
  }

  async resume(key: RunKey, action: Action | undefined, drive: Drive): Promise<Run> {
    const { autoApprover } = drive;
    const before = action === undefined || autoApprover !== undefined ? await loadRun(this.store, key) : undefined;
    const isUnderWay = action === undefined && before?.state.status === "RUNNING";
    const stored = isUnderWay ? await showState(before.state, before.vault) : await this.record(key, action, drive);
    // Only now: a refused action must leave no consent behind.
    if (autoApprover !== undefined && before !== undefined && stored.status === "RUNNING") {
      await this.consents.give(key, autoApprover, before.stored.head.position);
    }
    // A run that has just ended is woken too, so that its workflow ends.
    if (action !== undefined || !hasEnded(before?.state.status ?? "RUNNING")) this.waker.wake(key);
    return this.follow(stored, drive.until);
  }

  join(_key: RunKey, run: Run, drive: Drive): Promise<Run> {
    return this.follow(run, drive.until);
  }

  recover(limit: number): Promise<number> {
    return this.waker.sweep(limit);
  }

  close(): Promise<void> {
    return this.waker.close();
  }

  private async record(key: RunKey, action: Action | undefined, { autoApprover }: Drive): Promise<Run> {
    try {
      return await this.local.resume(key, action, { ...HAND_OFF, autoApprover });
    } catch (error) {
      // This refusal alone moves the run on: it must ask again.
      if (error instanceof RumoError && error.code === "CONFIRMATION_EXPIRED") this.waker.wake(key);
      throw error;
    }
  }

  private async follow(run: Run, until: Until): Promise<Run> {
    // No worker carries on the call of a governed tool.
    if (until === "stored" || run.status !== "RUNNING" || run.tool !== undefined) return run;
    const key = { tenant: run.tenant, runId: run.runId };
    return this.watcher.until(key, Number.POSITIVE_INFINITY, async () => {
      const summary = await this.store.summary(key);
      if (summary?.status === "RUNNING" && until === "settled") return undefined;
      const hasMail = (await this.store.requests(key)).length > 0;
      const { stored, state, vault } = await loadRun(this.store, key);
      const isAsleep = until === "idle" && !stored.owned && stored.wakeAt !== undefined;
      const isAtRest = hasEnded(state.status) || (!hasMail && (state.status !== "RUNNING" || isAsleep));
      return isAtRest ? showState(state, vault) : undefined;
    });
  }
}
