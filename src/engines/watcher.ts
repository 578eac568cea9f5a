import type { Run } from "../model/run.js";
import type { Session } from "../runtime/session.js";
import { showRun } from "../store/load-run.js";
import { showState } from "../store/show-state.js";
import type { RunKey, Store } from "../store/store.js";
import type { LocalEngine } from "./local/engine.js";
import { RunningRuns } from "./running-runs.js";

/** Another process's events bring no notice, so the store is asked: soon at first, and then less often. */
const FIRST_LOOK_MS = 20;
const LONGEST_LOOK_MS = 200;
const SLOWING = 1.5;
/** For looks that many waiters share, and that therefore cost little. */
const SHARED_SLOWING = 1.1;

/** The one way to wait for a run to move, whichever process drives it. */
export class RunWatcher {
  private readonly store: Store;
  private readonly local: LocalEngine;
  private readonly running: RunningRuns;
  /** Ends each wait for the local engine. */
  private readonly waits = new Set<() => void>();
  private readonly listeners = new Map<string, Set<() => void>>();
  private readonly looking = new Set<Promise<unknown>>();
  private closed = false;

  constructor(store: Store, local: LocalEngine) {
    this.store = store;
    this.local = local;
    this.running = new RunningRuns(store);
  }

  get isClosed(): boolean {
    return this.closed;
  }

  /** This process has stored events of that run. */
  notify(runId: string): void {
    for (const notify of this.listeners.get(runId) ?? []) notify();
  }

  /** Yields at once, and then whenever the run may have moved, until `until` or the close. */
  async *changes({ runId }: RunKey, until = Number.POSITIVE_INFINITY, slowing = SLOWING): AsyncGenerator<void> {
    let moved = false;
    let wake: (() => void) | undefined;
    const notify = (): void => {
      moved = true;
      wake?.();
    };
    const listeners = this.listeners.get(runId) ?? new Set();
    this.listeners.set(runId, listeners.add(notify));
    try {
      for (let pauseMs = FIRST_LOOK_MS; ; pauseMs = Math.min(pauseMs * slowing, LONGEST_LOOK_MS)) {
        moved = false;
        yield;
        if (this.closed || Date.now() >= until) return;
        if (moved) continue;
        let timer: NodeJS.Timeout | undefined;
        await new Promise<void>((resolve) => {
          wake = resolve;
          timer = setTimeout(resolve, Math.min(pauseMs, until - Date.now()));
        });
        clearTimeout(timer);
      }
    } finally {
      listeners.delete(notify);
      if (listeners.size === 0) this.listeners.delete(runId);
    }
  }

  /** The run once `look` finds it as wanted, or as it stands after `ms` or at the close. */
  until(key: RunKey, ms: number, look: () => Promise<Run | undefined>, slowing = SLOWING): Promise<Run> {
    const watch = async (): Promise<Run> => {
      for await (const _ of this.changes(key, Date.now() + ms, slowing)) {
        const run = await look();
        if (run !== undefined) return run;
      }
      return showRun(this.store, key);
    };
    const looking = watch().finally(() => this.looking.delete(looking));
    this.looking.add(looking);
    return looking;
  }

  /** The run once it has ended or waits for a person, or as it stands after `ms`. */
  async settled(run: Run, ms: number): Promise<Run> {
    if (ms === 0 || run.status !== "RUNNING") return run;
    const key = { tenant: run.tenant, runId: run.runId };
    const endsAt = Date.now() + ms;
    // Reading a run back costs half as much as running it.
    const session = await this.releasedWithin(key, ms);
    if (session !== undefined && session.state.status !== "RUNNING") return showState(session.state, session.vault);
    const look = async (): Promise<Run | undefined> =>
      (await this.running.has(key)) ? undefined : showRun(this.store, key);
    return this.until(key, endsAt - Date.now(), look, SHARED_SLOWING);
  }

  /** Ends every wait. Resolves once they have had their last look at the store. */
  close(): Promise<unknown> {
    this.closed = true;
    for (const runId of this.listeners.keys()) this.notify(runId);
    for (const end of this.waits) end();
    return Promise.allSettled(this.looking);
  }

  private releasedWithin(key: RunKey, ms: number): Promise<Session | undefined> {
    return new Promise((resolve) => {
      const end = (session?: Session): void => {
        clearTimeout(timer);
        this.waits.delete(end);
        resolve(session);
      };
      const timer = setTimeout(end, this.closed ? 0 : ms);
      this.waits.add(end);
      this.local.released(key).then(end);
    });
  }
}
