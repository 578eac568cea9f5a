import type { Slot } from "../temporal/turn.js";
import { FairQueue, type QueueLimits } from "./fair-queue.js";

/** After this a turn goes back to Temporal, and another worker may have room for it. */
const PATIENCE_MS = 10_000;

/** Returns false if it has stopped waiting. */
type Waiter = (slot: Slot | undefined) => boolean;

/** One worker's slots, shared among tenants as a server shares its own. */
export class Slots {
  private readonly queue: FairQueue<{ tenant: string; offer: Waiter }>;
  private readonly waiting = new Set<Waiter>();
  private readonly mostWaitingEach: number;
  private closed = false;

  /** A turn that waits here holds a place at Temporal, so one tenant may have only so many waiting. */
  constructor(limits: QueueLimits, mostWaitingEach: number) {
    this.queue = new FairQueue(limits);
    this.mostWaitingEach = mostWaitingEach;
  }

  async take(tenant: string, priority: number): Promise<Slot | undefined> {
    if (this.closed) return undefined;
    // A reloaded catalog may have made room.
    this.drain();
    if (this.queue.hasRoom(tenant)) {
      this.queue.occupy(tenant);
      return this.slotOf(tenant, false);
    }
    if (this.queue.loadOf(tenant).queued >= this.mostWaitingEach) return undefined;
    return new Promise((resolve) => {
      const timer = setTimeout(() => offer(undefined), PATIENCE_MS);
      const offer: Waiter = (slot) => {
        clearTimeout(timer);
        resolve(slot);
        return this.waiting.delete(offer);
      };
      this.waiting.add(offer);
      this.queue.add(tenant, { tenant, offer }, priority);
    });
  }

  close(): void {
    this.closed = true;
    for (const offer of this.waiting) offer(undefined);
  }

  private slotOf(tenant: string, queued: boolean): Slot {
    const free = (): void => {
      this.queue.free(tenant);
      this.drain();
    };
    return { queued, free };
  }

  private drain(): void {
    for (let next = this.queue.next(); next !== undefined; next = this.queue.next()) {
      if (!next.offer(this.slotOf(next.tenant, true))) this.queue.free(next.tenant);
    }
  }
}
