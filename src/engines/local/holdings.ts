import type { Catalog } from "../../model/catalog.js";
import type { Command, Input, Ticket } from "../../runtime/protocol.js";
import type { Lease, Store } from "../../store/store.js";
import { resourceDigest } from "../evidence/sources.js";
import type { CapacityQueue, Standing, Waiter } from "./capacity.js";

export interface HoldingsContext {
  store: Store;
  queue: CapacityQueue;
  lease: Lease;
  tenantSecret: string;
  deliver(input: Input): void;
  fail(error: unknown): void;
}

/** The locks and pool units that one run holds or awaits. */
export class Holdings {
  private readonly context: HoldingsContext;
  private readonly tickets = new Map<Ticket, { waiter: Waiter; giveBack(): Promise<unknown> }>();
  private holdsLocks: boolean;
  /** The store has no lock or unit of this run's, held or awaited. */
  areNone: boolean;

  constructor(context: HoldingsContext) {
    this.context = context;
    // A run keeps its locks through a sleep or a crash, so a resumed one may hold some already.
    this.holdsLocks = context.lease.epoch > 1;
    this.areNone = !this.holdsLocks;
  }

  lock({ ticket, resources, readSince, ifFree }: Extract<Command, { type: "lock" }>): void {
    const { store, lease, tenantSecret, deliver, fail } = this.context;
    this.areNone = false;
    const byDigest = new Map(resources.map((resource) => [resourceDigest(tenantSecret, resource), resource]));
    const digests = [...byDigest.keys()];
    const ask = async (): Promise<Standing> => {
      const result = await store.lock({ lease, resources: digests, readSince, ifFree });
      if (ifFree && !result.granted) {
        deliver({ type: "lockBusy", ticket });
        return result;
      }
      this.holdsLocks = result.granted;
      if (!result.granted) return result;
      this.tickets.delete(ticket);
      const changed = result.changed.map((digest) => byDigest.get(digest) ?? digest);
      deliver({ type: "locked", ticket, changed, changedAt: result.changedAt, writeMark: result.writeMark });
      return result;
    };
    if (ifFree) {
      ask().catch(fail);
      return;
    }
    const waiter = { names: digests, ask, fail };
    this.tickets.set(ticket, { waiter, giveBack: () => store.lock({ lease, resources: [], readSince }) });
    if (!this.holdsLocks) {
      this.context.queue.join(waiter);
      return;
    }
    // Waiting in line while it holds locks could deadlock. Asking the store frees them if it is refused.
    ask().then(({ granted, place }) => {
      if (!granted && this.tickets.has(ticket)) this.context.queue.join(waiter, place);
    }, fail);
  }

  takeUnits({ ticket, units }: Extract<Command, { type: "takeUnits" }>, catalog: Catalog): void {
    const { store, lease, deliver, fail } = this.context;
    this.areNone = false;
    const wanted = Object.entries(units).map(([pool, amount]) => ({
      pool,
      units: amount,
      // A pool that has shrunk below one call's need lets that call through alone, rather than never.
      capacity: Math.max(amount, catalog.pools.get(pool)?.capacity ?? amount),
    }));
    const giveBack = (): Promise<void> => store.returnUnits(lease, String(ticket));
    const ask = async (): Promise<Standing> => {
      const granted = await store.takeUnits({ lease, ticket: String(ticket), units: wanted });
      if (!this.tickets.has(ticket)) await giveBack();
      else if (granted) deliver({ type: "unitsTaken", ticket });
      return { granted };
    };
    const waiter = { names: wanted.map(({ pool }) => `pool ${pool}`), ask, fail };
    this.tickets.set(ticket, { waiter, giveBack });
    this.context.queue.join(waiter);
  }

  drop(ticket: Ticket): void {
    const held = this.tickets.get(ticket);
    if (held === undefined) return;
    this.tickets.delete(ticket);
    held.giveBack().catch(this.context.fail);
    this.context.queue.leave(held.waiter);
  }

  /** Stops waiting. The store frees what the run holds when the run is given up. */
  leaveQueues(): void {
    for (const { waiter } of this.tickets.values()) this.context.queue.leave(waiter);
    this.tickets.clear();
  }
}
