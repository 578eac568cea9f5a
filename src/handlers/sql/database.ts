import { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { Attempt } from "../attempt.js";
import { unsent } from "../call-error.js";
import { sqlFailure } from "./errors.js";
import { Link, type Rows } from "./link.js";
import type { DatabaseUrl } from "./url.js";

const STATEMENT_CONNECTIONS = 10;
const SIDE_CONNECTIONS = 2;
const CONNECT_LIMIT_MS = 10_000;
/** How long closing waits for goodbyes and cancel requests to leave. */
const CLOSE_LIMIT_MS = 1000;

/** One tenant's connections to one database. */
export class Database {
  readonly #statements: pg.Pool;
  /** For questions about transactions, which must not queue behind those transactions. */
  readonly #side: pg.Pool;
  readonly #sockets = new Set<Socket>();
  readonly #used = new WeakSet<pg.PoolClient>();

  constructor(url: DatabaseUrl) {
    const Client = clientFor(url, () => this.#newSocket());
    const poolOf = (max: number): pg.Pool =>
      // The pool drops an idle connection that fails. Unheard, the event would end the process.
      new pg.Pool({ Client, max, allowExitOnIdle: true }).on("error", () => undefined);
    this.#statements = poolOf(STATEMENT_CONNECTIONS);
    this.#side = poolOf(SIDE_CONNECTIONS);
  }

  /** A connection on which `opening` has run. The caller must release it. */
  async begin(opening: string, attempt: Attempt): Promise<Link> {
    const pool = this.#statements;
    const connect = (): Promise<pg.PoolClient> => {
      const isFull = pool.totalCount >= STATEMENT_CONNECTIONS && pool.idleCount <= pool.waitingCount;
      return isFull ? attempt.whileQueued(pool.connect()) : pool.connect();
    };
    return (await this.#open(connect, opening, attempt.signal)).link;
  }

  /** The rows of the last of these statements, run on a connection of their own. */
  async ask(statements: string, signal: AbortSignal): Promise<Rows> {
    const { link, rows } = await this.#open(() => this.#side.connect(), statements, signal);
    link.release();
    return rows;
  }

  async close(): Promise<void> {
    for (const pool of [this.#statements, this.#side]) void pool.end();
    const closed = [...this.#sockets].map((socket) => new Promise((resolve) => socket.ref().once("close", resolve)));
    await Promise.race([Promise.all(closed), sleep(CLOSE_LIMIT_MS, undefined, { ref: false })]);
    for (const socket of this.#sockets) socket.destroy();
  }

  /** A connection that died while it was idle is replaced, and uses up no attempt. */
  async #open(
    connect: () => Promise<pg.PoolClient>,
    statements: string,
    signal: AbortSignal,
  ): Promise<{ link: Link; rows: Rows }> {
    for (;;) {
      const client = await connect();
      const wasIdle = this.#used.has(client);
      this.#used.add(client);
      if (signal.aborted) {
        client.release();
        throw signal.reason;
      }
      const link = new Link(client, signal, () => this.#newSocket());
      try {
        return { link, rows: await link.script(statements) };
      } catch (error) {
        link.discard();
        if (!wasIdle || signal.aborted || sqlFailure(error, "statement").failure.class !== "NETWORK") throw error;
      }
    }
  }

  #newSocket(): Socket {
    const socket = new Socket();
    this.#sockets.add(socket);
    return socket.once("close", () => this.#sockets.delete(socket));
  }
}

function clientFor({ href, password }: DatabaseUrl, stream: () => Socket): new () => pg.Client {
  const noPassword = (): never => {
    throw unsent("The database asks for a password, and the service's URL has none", "AUTHORIZATION_ERROR");
  };
  return class extends pg.Client {
    constructor() {
      super({
        connectionString: href,
        fallback_application_name: "rumo",
        keepAlive: true,
        // On the pool this would also limit the wait for a free connection.
        connectionTimeoutMillis: CONNECT_LIMIT_MS,
        stream,
        // Every value is read from its text, whatever parsers the program has given `pg`.
        types: { getTypeParser: () => String },
      });
      // `pg` would fall back on PGPASSWORD and .pgpass, which are for Rumo's own store.
      Object.assign(this, { password: password || noPassword });
      // Its queries reject too.
      this.on("error", () => undefined);
    }
  };
}
