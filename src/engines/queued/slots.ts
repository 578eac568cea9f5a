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
  /** For each tenant, how many turns wait in each of its places. */
  private readonly places = new Map<string, Map<object, number>>();
  private readonly mostWaitingEach: number;
  private closed = false;

  /** Turns that wait here hold a place at Temporal, alone or as a group, so one tenant may have only so many places waiting. */
  constructor(limits: QueueLimits, mostWaitingEach: number) {
    this.queue = new FairQueue(limits);
    this.mostWaitingEach = mostWaitingEach;
  }

  async take(tenant: string, priority: number, place: object = {}): Promise<Slot | undefined> {
    if (this.closed) return undefined;
    // A reloaded catalog may have made room.
    this.drain();
    if (this.queue.hasRoom(tenant)) {
      this.queue.occupy(tenant);
      return this.slotOf(tenant);
    }
    const places = this.places.get(tenant) ?? new Map<object, number>();
    if (places.size >= this.mostWaitingEach && !places.has(place)) return undefined;
    this.places.set(tenant, places.set(place, (places.get(place) ?? 0) + 1));
    const slot = await this.waitFor(tenant, priority);
    const left = (places.get(place) ?? 0) - 1;
    if (left > 0) places.set(place, left);
    else places.delete(place);
    if (places.size === 0) this.places.delete(tenant);
    return slot;
  }

  close(): void {
    this.closed = true;
    for (const offer of this.waiting) offer(undefined);
  }

  private waitFor(tenant: string, priority: number): Promise<Slot | undefined> {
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

  private slotOf(tenant: string): Slot {
    const free = (): void => {
      this.queue.free(tenant);
      this.drain();
    };
    return { free };
  }

  private drain(): void {
    for (let next = this.queue.next(); next !== undefined; next = this.queue.next()) {
      if (!next.offer(this.slotOf(next.tenant))) this.queue.free(next.tenant);
    }
  }
}
