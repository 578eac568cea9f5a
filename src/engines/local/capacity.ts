import type { Store } from "../../store/store.js";

/** How often a waiter asks again, since another process's release brings no notice. */
const ASK_AGAIN_MS = 25;
const NO_PLACE = Number.POSITIVE_INFINITY;

export interface Standing {
  granted: boolean;
  /** Where a waiter that was refused stands in the store's queue. Lower places go first. */
  place?: number;
}

export interface Waiter {
  /** The pools or resources that it wants. */
  names: readonly string[];
  /** Asks the store once. A grant ends the wait. */
  ask(): Promise<Standing>;
  fail(error: unknown): void;
}

/**
 * This process's waiters for locks and pool units. Only the first in line for each name asks the store, so a
 * release costs one question however long the queue is. The lines follow the store's order, and then that of
 * arrival: a waiter that the store would serve next must never stand behind one that it refuses.
 */
export class CapacityQueue {
  // Weak, since the outgrown tables of a `Map` or `Set` would keep ended runs alive (see `UnderWay`).
  private readonly places = new WeakMap<Waiter, number>();
  private readonly lines = new Map<string, Waiter[]>();
  private readonly asking = new WeakSet<Waiter>();
  /** Something was freed while these were being refused. */
  private readonly overtaken = new WeakSet<Waiter>();
  private timer: NodeJS.Timeout | undefined;
  private readonly stopListening: () => void;

  constructor(store: Pick<Store, "onFreed">) {
    this.stopListening = store.onFreed(() => this.askFirsts());
  }

  /** `place` is that of a waiter which has asked the store already. */
  join(waiter: Waiter, place = NO_PLACE): void {
    this.enterLines(waiter, place);
    this.askIfFirst(waiter);
  }

  leave(waiter: Waiter): void {
    if (this.leaveLines(waiter)) this.askFirsts(waiter.names);
  }

  close(): void {
    this.stopListening();
    clearTimeout(this.timer);
  }

  private enterLines(waiter: Waiter, place: number): void {
    this.places.set(waiter, place);
    for (const name of waiter.names) {
      const line = this.lines.get(name) ?? [];
      line.splice(this.countAhead(line, place), 0, waiter);
      this.lines.set(name, line);
    }
  }

  /** It bisects, since every waiter of a long line comes here again when the store first refuses it. */
  private countAhead(line: readonly Waiter[], place: number): number {
    let [low, high] = [0, line.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.places.get(line[middle] as Waiter) ?? NO_PLACE) <= place) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Returns whether it was waiting. */
  private leaveLines(waiter: Waiter): boolean {
    if (!this.places.delete(waiter)) return false;
    for (const name of waiter.names) {
      const line = this.lines.get(name) ?? [];
      line.splice(line.indexOf(waiter), 1);
      if (line.length === 0) this.lines.delete(name);
    }
    return true;
  }

  private askFirsts(names: Iterable<string> = this.lines.keys()): void {
    const firsts = new Set([...names].flatMap((name) => this.lines.get(name)?.[0] ?? []));
    for (const first of firsts) this.askIfFirst(first);
  }

  private askIfFirst(waiter: Waiter): void {
    if (this.asking.has(waiter)) {
      this.overtaken.add(waiter);
      return;
    }
    if (!waiter.names.every((name) => this.lines.get(name)?.[0] === waiter)) return;
    this.asking.add(waiter);
    waiter.ask().then(
      (standing) => this.answered(waiter, standing),
      (error: unknown) => {
        this.answered(waiter, { granted: true });
        waiter.fail(error);
      },
    );
  }

  private answered(waiter: Waiter, { granted, place = NO_PLACE }: Standing): void {
    this.asking.delete(waiter);
    const askAgain = this.overtaken.delete(waiter);
    if (granted) {
      this.leave(waiter);
      return;
    }
    if (place !== this.places.get(waiter) && this.leaveLines(waiter)) this.enterLines(waiter, place);
    if (askAgain) setImmediate(() => this.askFirsts(waiter.names));
    else {
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        this.askFirsts();
      }, ASK_AGAIN_MS);
    }
  }
}
