import { setTimeout as sleep } from "node:timers/promises";
import { RumoError } from "../../model/diagnostic.js";
import { hasEnded, type Run } from "../../model/run.js";
import type { Action } from "../../runtime/actions/action.js";
import type { NewRun } from "../../runtime/machine.js";
import { viewRun } from "../../runtime/view/run.js";
import { loadRun, runNotFound } from "../../store/load-run.js";
import type { RunKey, Store } from "../../store/store.js";
import type { CompiledCatalog } from "../compiled-catalog.js";
import { Consents } from "../consent.js";
import type { Engine } from "../engine.js";
import type { Drive, LocalEngine, Until } from "../local/engine.js";
import type { Waker } from "./waker.js";

const FIRST_LOOK_MS = 20;
const LONGEST_LOOK_MS = 250;
const HAND_OFF: Drive = { until: "stored", handOff: true };

/** Checks and stores what callers ask, and leaves every call of a handler to the workers. */
export class TemporalEngine implements Engine {
  private readonly local: LocalEngine;
  private readonly store: Store;
  private readonly waker: Waker;
  private readonly consents: Consents;
  private closed = false;

  constructor(local: LocalEngine, store: Store, waker: Waker) {
    this.local = local;
    this.store = store;
    this.waker = waker;
    this.consents = new Consents(store);
  }

  async start(run: NewRun, compiled: CompiledCatalog, startKey: string | undefined, drive: Drive): Promise<Run> {
    const key = { tenant: run.principal.tenant, runId: run.runId };
    const { autoApprover } = drive;
    if (autoApprover !== undefined) await this.consents.give(key, autoApprover, 0);
    let stored: Run;
    try {
      stored = await this.local.start({ ...run, queued: true }, compiled, startKey, {
        ...HAND_OFF,
        asked: drive.asked,
      });
    } catch (error) {
      if (autoApprover !== undefined) await this.consents.forget(key).catch(() => undefined);
      throw error;
    }
    this.waker.wake(key);
    return this.follow(stored, drive.until);
  }

  async resume(key: RunKey, action: Action | undefined, drive: Drive): Promise<Run> {
    const { autoApprover } = drive;
    const before = action === undefined || autoApprover !== undefined ? await loadRun(this.store, key) : undefined;
    const isUnderWay = action === undefined && before?.state.status === "RUNNING";
    const stored = isUnderWay ? viewRun(before.state, before.vault) : await this.record(key, action, drive);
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
    this.closed = true;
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
    if (until === "stored" || run.status !== "RUNNING") return run;
    const key = { tenant: run.tenant, runId: run.runId };
    let latest = run;
    for (let pauseMs = FIRST_LOOK_MS; ; pauseMs = Math.min(pauseMs * 1.5, LONGEST_LOOK_MS)) {
      await sleep(pauseMs);
      if (this.closed) return latest;
      const summary = await this.store.summary(key);
      if (summary === undefined) throw runNotFound(key.runId);
      if (summary.status === "RUNNING" && until === "settled") continue;

      const hasMail = (await this.store.requests(key)).length > 0;
      const { stored, state, vault } = await loadRun(this.store, key);
      latest = viewRun(state, vault);
      const isAsleep = until === "idle" && !stored.owned && stored.wakeAt !== undefined;
      if (hasEnded(latest.status) || (!hasMail && (latest.status !== "RUNNING" || isAsleep))) return latest;
    }
  }
}
