import { existsSync } from "node:fs";
import { RumoError } from "../model/diagnostic.js";
import { isPostgresUrl } from "../store/open.js";
import type { Memory } from "./conditions.js";

/** The store and what is remembered in it, opened when first needed. */
export class Storage<Remembered extends Memory = Memory> {
  /** A path, a `postgres://` URL or `":memory:"`. */
  readonly db: string;
  readonly #open: () => Promise<Remembered>;
  #opening: Promise<Remembered> | undefined;
  #closed = false;

  constructor(db: string, open: () => Promise<Remembered>) {
    this.db = db;
    this.#open = open;
  }

  /** Opens the store, and creates it if need be. */
  memory(): Promise<Remembered> {
    if (this.#closed) return Promise.reject(new RumoError("unavailable", "CLOSED", "Rumo has been closed."));
    this.#opening ??= this.#open().catch((error: unknown) => {
      // The next call tries again: a database server may be back by then.
      this.#opening = undefined;
      throw error;
    });
    return this.#opening;
  }

  /** For what must create no file: nothing if there is no store yet. */
  memoryIfAny(): Promise<Remembered> | undefined {
    return this.#opening !== undefined || isPostgresUrl(this.db) || existsSync(this.db) ? this.memory() : undefined;
  }

  /** Refuses every later request. Resolves to what is open, which the caller closes once its own work has ended. */
  async stop(): Promise<Remembered | undefined> {
    this.#closed = true;
    return this.#opening?.catch(() => undefined);
  }
}
