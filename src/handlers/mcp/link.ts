import type { Client } from "@modelcontextprotocol/client";
import { messageOf } from "../../model/diagnostic.js";
import { unsent } from "../call-error.js";
import type { Connection, ServerAddress } from "./connection.js";
import type { ConnectionHooks } from "./hooks.js";
import { ConnectionPool, type Lease } from "./pool.js";
import type { ServerSecrets } from "./secrets.js";
import { distinct, listTools, type ToolList } from "./tools.js";

/** A package runner may have to download the server first, and a busy server may answer nothing until it is done. */
const START_MS = 60_000;
/** A server with nothing to do that takes longer to list its tools has hung. */
const IDLE_ANSWER_MS = 10_000;
const FIRST_RESTART_MS = 250;
const LATEST_RESTART_MS = 30_000;

export interface LinkOwner extends Omit<ConnectionHooks, "onLost"> {
  /** Such as `MCP server "shop"`. */
  label: string;
  /** It throws if the server cannot be addressed. */
  address(): ServerAddress;
  secrets: ServerSecrets;
  /** Takes each listing. If it rejects, the server counts as down. */
  onListed(list: ToolList, client: Client): Promise<void>;
  onTrouble(message: string): void;
}

/** Keeps one server running: it starts it, lists its tools, and starts it again when it has died or hung. */
export class ServerLink {
  /** Why it is down, if it is. */
  problem: string | undefined;
  readonly #pool: ConnectionPool;
  /** The connection that the latest listing came from, while it is thought to work. */
  #listed: Connection | undefined;
  #listing: Promise<void> | undefined;
  #restart: NodeJS.Timeout | undefined;
  #restarts = { count: 0, at: 0 };
  #closed = false;

  constructor(readonly owner: LinkOwner) {
    this.#pool = new ConnectionPool({
      ...owner,
      onListChanged: (list) => (list === "tools" ? this.#onToolsChanged() : owner.onListChanged?.(list)),
      onLost: (connection) => {
        if (connection === this.#listed) this.#wentDown(connection.describe("It has ended"));
      },
    });
  }

  get isUp(): boolean {
    return this.#listed !== undefined;
  }

  /** Lists its tools, and starts it first if need be. It never rejects: a failure is left in `problem`. */
  refresh(patienceMs = IDLE_ANSWER_MS): Promise<void> {
    this.#listing ??= this.#list(patienceMs)
      .catch((error: unknown) => this.#wentDown(messageOf(error)))
      .finally(() => {
        this.#listing = undefined;
      });
    return this.#listing;
  }

  /** Makes later requests wait until it has shown that it works, or has been started again. */
  suspect(patienceMs?: number): void {
    this.#listed = undefined;
    void this.refresh(patienceMs);
  }

  /** A hold on its connection, to be released. It throws, having sent nothing, unless the server is up. */
  lease(): Lease {
    if (this.#listed !== undefined && !this.#listed.closed) return this.#pool.lease("", this.owner.address(), START_MS);
    throw unsent(this.whyNotUp(), "SYSTEM_ERROR");
  }

  whyNotUp(): string {
    return this.problem ?? `The ${this.owner.label} ${this.#closed ? "has been closed" : "has not answered yet"}.`;
  }

  /** Takes no more requests, and ends the server once those in flight have ended. */
  retire(): void {
    const lease = this.#listed?.closed === false ? this.lease() : undefined;
    this.#stop();
    lease?.retire();
    lease?.release();
  }

  close(): Promise<void> {
    this.#stop();
    return this.#pool.close();
  }

  #stop(): void {
    this.#closed = true;
    this.#listed = undefined;
    clearTimeout(this.#restart);
  }

  /** A listing that is under way may be from before the change. */
  #onToolsChanged(): void {
    if (this.#listing === undefined) void this.refresh();
    else void this.#listing.then(() => setTimeout(() => this.refresh(), FIRST_RESTART_MS).unref());
  }

  async #list(patienceMs: number): Promise<void> {
    if (this.#closed) return;
    const lease = this.#pool.lease("", this.owner.address(), START_MS);
    const { connection, reused, shared } = lease;
    try {
      const client = await connection.ready;
      const list = await listTools(client, { timeout: reused && !shared ? patienceMs : START_MS });
      await this.owner.onListed(distinct(list), client);
      if (connection.closed) throw new Error("It has ended");
      if (this.#closed) return lease.retire();
      this.#listed = connection;
      if (this.problem !== undefined) this.owner.onTrouble(`The ${this.owner.label} is up again.`);
      this.problem = undefined;
    } catch (error) {
      lease.retire();
      if (!reused) throw new Error(connection.describe(error));
      // It has hung, or lost its session: a new connection may well work.
      this.#wentDown(connection.describe(error));
      return this.#list(patienceMs);
    } finally {
      lease.release();
    }
  }

  #wentDown(cause: string): void {
    this.#listed = undefined;
    if (this.#closed) return;
    const problem = `The ${this.owner.label} is down. ${this.owner.secrets.scrub(cause)}`;
    if (problem !== this.problem) this.owner.onTrouble(problem);
    this.problem = problem;
    const count = Date.now() - this.#restarts.at > 2 * LATEST_RESTART_MS ? 0 : this.#restarts.count + 1;
    this.#restarts = { count, at: Date.now() };
    clearTimeout(this.#restart);
    const delayMs = Math.min(FIRST_RESTART_MS * 2 ** count, LATEST_RESTART_MS);
    this.#restart = setTimeout(() => this.isUp || this.refresh(), delayMs).unref();
  }
}
