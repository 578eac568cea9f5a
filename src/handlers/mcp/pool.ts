import { digestOf } from "../../model/digest.js";
import { Connection, type ServerAddress } from "./connection.js";
import type { ConnectionHooks } from "./hooks.js";

/** One call's hold on a shared connection. */
export interface Lease {
  connection: Connection;
  /** It served an earlier call, so it may have gone stale since. */
  reused: boolean;
  /** Another call holds it too. */
  shared: boolean;
  /** Later calls get a new connection. This one closes when the calls that hold it have ended. */
  retire(): void;
  release(): void;
}

interface Shared {
  connection: Connection;
  holders: number;
  answered: boolean;
}

/** One connection for each tenant and server: a server may keep state, which tenants must not share. */
export class ConnectionPool {
  readonly #current = new Map<string, Shared>();
  readonly #open = new Set<Connection>();

  constructor(private readonly hooks?: ConnectionHooks) {}

  lease(tenant: string, address: ServerAddress, timeoutMs: number): Lease {
    const key = digestOf([tenant, address]);
    const known = this.#current.get(key);
    const shared = known === undefined || known.connection.closed ? this.#connect(key, address, timeoutMs) : known;
    const { connection } = shared;
    shared.holders++;
    return {
      connection,
      reused: shared.answered,
      shared: shared.holders > 1,
      retire: () => {
        if (this.#current.get(key) === shared) this.#current.delete(key);
      },
      release: () => {
        shared.holders--;
        shared.answered = true;
        if (shared.holders === 0 && this.#current.get(key) !== shared) void this.#close(connection);
      },
    };
  }

  async close(): Promise<void> {
    this.#current.clear();
    await Promise.all([...this.#open].map((connection) => this.#close(connection)));
  }

  #connect(key: string, address: ServerAddress, timeoutMs: number): Shared {
    const dead = this.#current.get(key);
    if (dead?.holders === 0) void this.#close(dead.connection);
    const shared = { connection: new Connection(address, timeoutMs, this.hooks), holders: 0, answered: false };
    this.#current.set(key, shared);
    this.#open.add(shared.connection);
    return shared;
  }

  async #close(connection: Connection): Promise<void> {
    await connection.close();
    this.#open.delete(connection);
  }
}
