import type { Store } from "../../store/store.js";

/** How often a waiter asks again, since another process's release brings no notice. */
const ASK_AGAIN_MS = 25;

export interface Waiter {
  /** The pools or resources that it wants. */
  names: readonly string[];
  /** Asks the store once. True ends the wait. */
  ask(): Promise<boolean>;
  fail(error: unknown): void;
}

/**
 * This process's waiters for locks and pool units, first come first served. Only the first in line for
 * each name asks the store, so a release costs the same however long the queue is.
 */
export class CapacityQueue {
  private readonly waiting = new Set<Waiter>();
  private readonly lines = new Map<string, Set<Waiter>>();
  private readonly asking = new Set<Waiter>();
  /** Something was freed while these were being refused. */
  private readonly overtaken = new Set<Waiter>();
  private timer: NodeJS.Timeout | undefined;
  private readonly stopListening: () => void;

  constructor(store: Store) {
    this.stopListening = store.onFreed(() => this.askAll());
  }

  join(waiter: Waiter): void {
    this.waiting.add(waiter);
    for (const name of waiter.names) this.lines.set(name, (this.lines.get(name) ?? new Set<Waiter>()).add(waiter));
    this.askIfFirst(waiter);
  }

  leave(waiter: Waiter): void {
    if (!this.waiting.delete(waiter)) return;
    const next = new Set<Waiter>();
    for (const name of waiter.names) {
      const line = this.lines.get(name);
      line?.delete(waiter);
      const first = line?.values().next().value;
      if (first === undefined) this.lines.delete(name);
      else next.add(first);
    }
    for (const first of next) this.askIfFirst(first);
  }

  close(): void {
    this.stopListening();
    clearTimeout(this.timer);
  }

  private askAll(): void {
    const firsts = new Set([...this.lines.values()].flatMap((line) => line.values().next().value ?? []));
    for (const first of firsts) this.askIfFirst(first);
  }

  private askIfFirst(waiter: Waiter): void {
    if (this.asking.has(waiter)) {
      this.overtaken.add(waiter);
      return;
    }
    if (!waiter.names.every((name) => this.lines.get(name)?.values().next().value === waiter)) return;
    this.asking.add(waiter);
    waiter.ask().then(
      (granted) => this.answered(waiter, granted),
      (error: unknown) => {
        this.answered(waiter, true);
        waiter.fail(error);
      },
    );
  }

  private answered(waiter: Waiter, over: boolean): void {
    this.asking.delete(waiter);
    const askAgain = this.overtaken.delete(waiter);
    if (over) this.leave(waiter);
    else if (askAgain) setImmediate(() => this.askIfFirst(waiter));
    else {
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        this.askAll();
      }, ASK_AGAIN_MS);
    }
  }
}
