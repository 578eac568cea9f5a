import type { Socket } from "node:net";
import pg from "pg";
import { refused } from "./errors.js";

/** Each value as PostgreSQL wrote it. */
export type Rows = (string | null)[][];

export interface Description {
  /** Type ids. */
  parameters: readonly number[];
  columns: readonly { name: string; dataTypeID: number }[];
}

/** What `pg` has, and its types leave out. */
type Backend = pg.PoolClient &
  Pick<pg.Client, "host" | "port" | "connection"> & { processID: number; secretKey: number };
type Wire = pg.Connection & {
  connect(to: number | string, host?: string): void;
  cancel(id: number, key: number): void;
};

const CANCEL_LIMIT_MS = 5000;

/** One call's hold on a connection. When the call is aborted, its statement is cancelled and the connection closed. */
export class Link {
  readonly #client: Backend;
  readonly #signal: AbortSignal;
  readonly #newSocket: () => Socket;
  #held = true;

  constructor(client: pg.PoolClient, signal: AbortSignal, newSocket: () => Socket) {
    this.#client = client as Backend;
    this.#signal = signal;
    this.#newSocket = newSocket;
    signal.addEventListener("abort", this.#abort);
  }

  /** The same for every call that gets this connection. */
  get identity(): object {
    return this.#client;
  }

  /** Runs Rumo's own statements, and gives the rows of the last. */
  async script(text: string): Promise<Rows> {
    const results = await this.#client.query({ text, rowMode: "array" });
    return [results].flat().at(-1)?.rows ?? [];
  }

  /** The types that a statement takes and gives, without running it. */
  describe(text: string): Promise<Description> {
    const { connection } = this.#client;
    const description: Description = { parameters: [], columns: [] };
    const onParameters = ({ dataTypeIDs }: { dataTypeIDs: number[] }): void => {
      description.parameters = dataTypeIDs;
    };
    connection.once("parameterDescription", onParameters);
    return new Promise<Description>((resolve, reject) => {
      this.#client.query({
        submit(): void {
          connection.parse({ name: "", text, types: [] }, true);
          connection.describe({ type: "S", name: "" }, true);
          connection.sync();
        },
        handleRowDescription({ fields }: { fields: Description["columns"] }): void {
          description.columns = fields;
        },
        handleError: reject,
        handleReadyForQuery: () => resolve(description),
      });
    }).finally(() => connection.off("parameterDescription", onParameters));
  }

  /** The extended protocol takes one statement only. Bytes are counted as they arrive, so no huge value is ever held. */
  async execute(text: string, values: (string | null)[], maxBytes: number): Promise<pg.QueryArrayResult<Rows[number]>> {
    const { stream } = this.#client.connection;
    let left = maxBytes;
    const count = (chunk: Buffer): void => {
      left -= chunk.length;
      if (left < 0) this.#abort();
    };
    stream.on("data", count);
    const query = { text, values, rowMode: "array", queryMode: "extended" } as const;
    const [outcome] = await Promise.allSettled([this.#client.query<Rows[number]>(query)]);
    stream.off("data", count);
    if (left < 0) throw refused(`The result is larger than maxResponseBytes (${maxBytes})`);
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }

  release(): void {
    if (this.#letGo()) this.#client.release();
  }

  /** Closes the connection, which rolls back whatever is open on it. */
  discard(): void {
    if (!this.#letGo()) return;
    this.#client.connection.stream.destroy();
    this.#client.release(true);
  }

  #letGo(): boolean {
    const wasHeld = this.#held;
    this.#held = false;
    this.#signal.removeEventListener("abort", this.#abort);
    return wasHeld;
  }

  /** A server that is busy or waits for a lock does not notice that its client has gone, so it is told. */
  readonly #abort = (): void => {
    if (!this.#held) return;
    const { host, port, processID, secretKey } = this.#client;
    const socket = this.#newSocket();
    socket.setTimeout(CANCEL_LIMIT_MS, () => socket.destroy());
    const wire = new pg.Connection({ stream: () => socket }) as Wire;
    wire.on("error", () => undefined).once("connect", () => wire.cancel(processID, secretKey));
    if (host.startsWith("/")) wire.connect(`${host}/.s.PGSQL.${port}`);
    else wire.connect(port, host);
    this.discard();
  };
}
