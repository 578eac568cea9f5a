import type { Run } from "../model/run.js";
import type { EventListener } from "../runs/run-operations.js";
import type { Session } from "../runtime/session.js";
import { viewRun } from "../runtime/view/run.js";
import { loadRun } from "../store/load-run.js";
import type { RunKey, Store } from "../store/store.js";
import type { LocalEngine } from "./local/engine.js";

/** Another process's events bring no notice, so the store is asked this often. */
const LOOK_MS = 200;

/** Lets requests wait for a run to move, whichever process drives it. */
export class RunWatcher {
  private readonly store: Store;
  private readonly local: LocalEngine;
  /** Ends each wait for the local engine. */
  private readonly waits = new Set<() => void>();
  private readonly listeners = new Map<string, Set<() => void>>();
  private closed = false;

  constructor(store: Store, local: LocalEngine) {
    this.store = store;
    this.local = local;
  }

  readonly onEvent: EventListener = (_event, { runId }) => {
    for (const notify of this.listeners.get(runId) ?? []) notify();
  };

  /** Yields at once, and then whenever the run may have moved, until `until` or the service's stop. */
  async *changes({ runId }: RunKey, until = Number.POSITIVE_INFINITY): AsyncGenerator<void> {
    let moved = false;
    let wake: (() => void) | undefined;
    const notify = (): void => {
      moved = true;
      wake?.();
    };
    const listeners = this.listeners.get(runId) ?? new Set();
    this.listeners.set(runId, listeners.add(notify));
    try {
      for (;;) {
        moved = false;
        yield;
        if (this.closed || Date.now() >= until) return;
        if (moved) continue;
        let timer: NodeJS.Timeout | undefined;
        await new Promise<void>((resolve) => {
          wake = resolve;
          timer = setTimeout(resolve, Math.min(LOOK_MS, until - Date.now()));
        });
        clearTimeout(timer);
      }
    } finally {
      listeners.delete(notify);
      if (listeners.size === 0) this.listeners.delete(runId);
    }
  }

  /** The run once it has ended or waits for a person, or as it stands after `ms`. */
  async settled(run: Run, ms: number): Promise<Run> {
    if (ms === 0 || run.status !== "RUNNING") return run;
    const key = { tenant: run.tenant, runId: run.runId };
    const until = Date.now() + ms;
    // Reading a run back costs half as much as running it.
    const session = await this.releasedWithin(key, ms);
    if (session !== undefined && session.state.status !== "RUNNING") return viewRun(session.state, session.vault);
    for await (const _ of this.changes(key, until)) {
      if ((await this.store.summary(key))?.status !== "RUNNING") break;
    }
    return this.view(key);
  }

  async view(key: RunKey): Promise<Run> {
    const { state, vault } = await loadRun(this.store, key);
    return viewRun(state, vault);
  }

  close(): void {
    this.closed = true;
    for (const listeners of this.listeners.values()) for (const notify of listeners) notify();
    for (const end of this.waits) end();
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
