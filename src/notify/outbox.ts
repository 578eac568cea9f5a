import { setMaxListeners } from "node:events";
import type { Catalog } from "../model/catalog.js";
import { WAITING_FOR_PERSON } from "../model/run.js";
import { loadRun } from "../store/load-run.js";
import { LISTED } from "../store/operations/runs.js";
import type { RunKey, Store } from "../store/store.js";
import { type Wait, waitOf } from "./asks.js";
import { deliver, scheduleFor } from "./delivery.js";
import { type Destination, destinationsOf } from "./destinations.js";
import { Lane } from "./lane.js";
import type { Notifier } from "./notifier.js";
import { PATIENCE_MS } from "./schedule.js";

const NEVER = Number.POSITIVE_INFINITY;
/** On PostgreSQL an event may commit after a later one, so a journal that seems still is read now and then. */
const MOST_LOOKS_UNREAD = 30;
/** So that a start with thousands of waiting runs does not hold up the newest. */
const MOST_LOADED_IN_ONE_LOOK = 500;
const LOOKS_AFTER_ERROR = 30;

const WAITING = `SELECT tenant, run_id, position FROM runs
  WHERE ${LISTED} AND status IN ('${WAITING_FOR_PERSON.join("', '")}') AND updated_at > ?`;

interface Row {
  tenant: string;
  run_id: string;
  position: number;
}

interface Waiting {
  run: RunKey;
  position: number;
  /** Once the run has been read. */
  wait?: Wait | undefined;
  /** Until when it is left unread, after an error. */
  readAt: number;
  /** By destination: when to look at its record next. Never, while it is queued. */
  nextAt: Map<string, number>;
}

interface Route {
  destination: Destination;
  lane: Lane;
}

/**
 * Finds what is due, and queues it by destination. All that it remembers only saves reading: the store's records
 * decide what is sent. While no run moves and nothing is due, a look costs one small query.
 */
export class Outbox {
  readonly #notifier: Notifier;
  readonly #stop = new AbortController();
  readonly #lanes = new Map<string, Lane>();
  #catalog: Catalog | undefined;
  #routes = new Map<string, Route[]>();
  #waiting = new Map<string, Waiting>();
  #earliest = NEVER;
  #lastEvent: number | null | undefined;
  #looksUntilRead = 0;
  /** Once it is closing: the runs whose messages it still sends. */
  #only: ReadonlySet<string> | undefined;

  constructor(notifier: Notifier) {
    this.#notifier = notifier;
    setMaxListeners(0, this.#stop.signal);
  }

  /** It does not wait for the messages. */
  async look(store: Store, catalog: Catalog): Promise<void> {
    if (catalog !== this.#catalog) {
      this.#catalog = catalog;
      this.#routes = new Map();
      this.#waiting = new Map();
      this.#looksUntilRead = 0;
    }
    if ((await this.#hasJournalMoved(store)) || this.#only !== undefined) await this.#list(store, catalog);
    if (Date.now() < this.#earliest) return;
    this.#earliest = NEVER;
    let loads = 0;
    for (const waiting of this.#waiting.values()) {
      if (!this.#isWanted(waiting)) continue;
      const routes = this.#routesOf(catalog, waiting.run.tenant);
      const isToRead = waiting.wait === undefined && Date.now() >= waiting.readAt;
      if (isToRead && (loads++ < MOST_LOADED_IN_ONE_LOOK || this.#only)) await this.#read(store, waiting);
      const { wait } = waiting;
      if (wait === undefined) this.#lookAt(waiting.readAt);
      else for (const route of routes) this.#queueIfDue(waiting, wait, route);
    }
  }

  /** From now on it starts no message but those about these runs. */
  narrowTo(runIds: ReadonlySet<string>): void {
    this.#only = runIds;
  }

  /** Lets the messages under way end, and cuts them off after `patienceMs`. */
  async close(patienceMs: number): Promise<void> {
    const timer = setTimeout(() => this.#stop.abort(), patienceMs);
    await Promise.all([...this.#lanes.values()].map((lane) => lane.drained()));
    clearTimeout(timer);
  }

  async #hasJournalMoved(store: Store): Promise<boolean> {
    const [row] = await store.tables.select<{ last: number | null }>("SELECT MAX(sequence) AS last FROM events");
    const hasMoved = row?.last !== this.#lastEvent;
    this.#lastEvent = row?.last;
    if (!hasMoved && this.#looksUntilRead-- > 0) return false;
    this.#looksUntilRead = hasMoved && store.tables.dialect === "postgres" ? 0 : MOST_LOOKS_UNREAD;
    return true;
  }

  async #list(store: Store, catalog: Catalog): Promise<void> {
    const since = Date.now() - PATIENCE_MS - Math.max(0, ...catalog.notify.map(({ afterMs }) => afterMs));
    const rows = await (this.#only === undefined
      ? store.tables.select<Row>(`${WAITING} ORDER BY updated_at DESC`, [since])
      : store.tables.select<Row>(`${WAITING} AND run_id IN (?...)`, [since, [...this.#only]]));
    const known = this.#waiting;
    this.#waiting = new Map();
    for (const { tenant, run_id: runId, position } of rows) {
      if (this.#routesOf(catalog, tenant).length === 0) continue;
      let waiting = known.get(runId);
      if (waiting?.position !== position) {
        waiting = { run: { tenant, runId }, position, readAt: 0, nextAt: new Map() };
        this.#lookAt(0);
      }
      this.#waiting.set(runId, waiting);
    }
    if (this.#only !== undefined) this.#lookAt(0);
  }

  async #read(store: Store, waiting: Waiting): Promise<void> {
    try {
      waiting.wait = await waitOf(await loadRun(store, waiting.run));
    } catch (error) {
      waiting.readAt = this.#afterError(error, waiting.run);
    }
    await new Promise(setImmediate);
  }

  #queueIfDue(waiting: Waiting, wait: Wait, { destination, lane }: Route): void {
    const { run, nextAt } = waiting;
    const lookAt = (at: number): void => {
      nextAt.set(destination.key, at);
      this.#lookAt(at);
    };
    const now = Date.now();
    const known = nextAt.get(destination.key);
    const first = known === undefined ? scheduleFor(destination, wait, undefined, now) : { nextAt: known };
    const at = Math.max(first.due === undefined ? first.nextAt : now, lane.restsUntil);
    lookAt(at > now ? at : NEVER);
    if (at > now) return;

    lane.add(async () => {
      if (!this.#isWanted(waiting) || this.#stop.signal.aborted) return;
      if (Date.now() < lane.restsUntil) return lookAt(lane.restsUntil);
      try {
        const outcome = await deliver(this.#notifier, run, wait, destination, this.#stop.signal);
        if (outcome.attempted) lane.noteAttempt(outcome.failure, this.#notifier.everyMs);
        lookAt(outcome.nextAt);
      } catch (error) {
        lookAt(this.#afterError(error, run));
      }
    });
  }

  /** False once the run has moved, the catalog has changed, or it is left to another process. */
  #isWanted(waiting: Waiting): boolean {
    const { runId } = waiting.run;
    return this.#waiting.get(runId) === waiting && (this.#only?.has(runId) ?? true);
  }

  #routesOf(catalog: Catalog, tenant: string): Route[] {
    if (!this.#notifier.serves(tenant)) return [];
    const known = this.#routes.get(tenant);
    if (known !== undefined) return known;
    const { context, isService } = this.#notifier;
    const routes = destinationsOf(catalog, context.env, tenant, isService).map((destination) => {
      const { key, sender } = destination;
      const lane = this.#lanes.get(`${key} ${tenant}`) ?? new Lane(typeof sender === "string" ? 1 : sender.mostAtOnce);
      this.#lanes.set(`${key} ${tenant}`, lane);
      return { destination, lane };
    });
    this.#routes.set(tenant, routes);
    return routes;
  }

  #lookAt(at: number): void {
    this.#earliest = Math.min(this.#earliest, at);
  }

  /** Returns when to try again. */
  #afterError(error: unknown, run: RunKey): number {
    this.#notifier.context.report(error, run);
    return Date.now() + LOOKS_AFTER_ERROR * this.#notifier.everyMs;
  }
}
