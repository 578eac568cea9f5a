import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import pg from "pg";
import { expect, onTestFinished } from "vitest";
import type { Rumo } from "../../src/index.js";
import { ALLOW_ALL, deferred } from "../runs/harness.js";

export const BANK = `
  CREATE TABLE accounts (id int PRIMARY KEY, cents bigint NOT NULL CHECK (cents >= 0));
  INSERT INTO accounts VALUES (1, 100), (2, 100), (3, 100);
  CREATE TABLE notes (cents bigint);`;

/** Makes each commit that changed an account wait for the advisory lock 7. */
export const SLOW_COMMIT = `
  CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END';
  CREATE CONSTRAINT TRIGGER stall AFTER UPDATE ON accounts INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION stall();`;

export const CREDIT = "UPDATE accounts SET cents = cents + 5 WHERE id = $1 RETURNING cents";

export function sql(query: string, params: unknown[] = [], more: object = {}): object {
  return { sql: { service: "db", query, params, ...more } };
}

/** Credits an account, and then notes the balance that the first write returned. Neither is idempotent or checked. */
export function bankCatalog(credit: object = {}, more: object[] = []) {
  return {
    services: [{ id: "db", url: "${env.DB}" }],
    capabilities: [
      { id: "credit", provides: ["credited"], run: sql(CREDIT, ["${facts.id}"], { rows: 1 }), ...credit },
      {
        id: "note",
        provides: ["noted"],
        run: sql("INSERT INTO notes VALUES ($1)", ["${facts.credited.rows[0].cents}"], { rows: 1 }),
      },
      ...more,
    ],
    goals: [
      { id: "main", inputs: ["id"], achieve: ["noted"] },
      { id: "all", inputs: ["ids"], each: { in: "ids", with: { id: "item" }, goal: "main" } },
    ],
    policies: ALLOW_ALL,
  };
}

/** A connection of the test's own. */
export async function session(url: string) {
  const client = new pg.Client({ connectionString: url }).on("error", () => undefined);
  await client.connect();
  onTestFinished(() => client.end());
  const column = async (text: string) =>
    (await client.query({ text, rowMode: "array" })).rows.map(([value]) => String(value));
  return {
    run: (text: string) => client.query(text),
    column,
    /** The balances, and then the notes. */
    books: async () => [
      (await column("SELECT cents FROM accounts ORDER BY id")).join(),
      (await column("SELECT cents FROM notes ORDER BY 1")).join(),
    ],
    waiting: () =>
      column("SELECT query FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"),
  };
}

export async function withTables(url: string, tables: string = BANK) {
  const db = await session(url);
  await db.run(`DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC; ${tables}`);
  return { ...db, url };
}

export interface Caught {
  /** Lets the server have it, and resolves once the server has answered. The client does not get that answer. */
  deliver(): Promise<void>;
  /** Lets it go on as if nothing had happened. */
  pass(): void;
  /** Closes the client's side, or both. */
  cut(sides?: "client" | "both"): void;
}

/** A TCP relay to a server, which can catch a message on its way there. */
export async function startRelay(url: string) {
  let target = new URL(url);
  let trap: { text: string; spring(caught: Caught): void } | undefined;
  const sockets = new Set<Socket>();
  const server = createServer((client) => {
    const upstream = connect(Number(target.port), target.hostname);
    let linked = true;
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      sockets.add(socket.setNoDelay());
      socket.on("error", () => undefined).on("close", () => linked && other.end());
    }
    upstream.on("data", (chunk) => linked && client.write(chunk));
    client.on("data", (chunk) => {
      if (trap === undefined || !chunk.includes(trap.text)) return void (linked && upstream.write(chunk));
      const { spring } = trap;
      trap = undefined;
      linked = false;
      spring({
        async deliver() {
          upstream.write(chunk);
          await once(upstream, "data");
        },
        pass() {
          linked = true;
          upstream.write(chunk);
        },
        cut(sides = "both") {
          client.destroy();
          if (sides === "both") upstream.destroy();
        },
      });
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cutAll = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    server.close();
    cutAll();
  });
  const own = new URL(url);
  own.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: own.href,
    cutAll,
    pointAt(other: string) {
      target = new URL(other);
    },
    catch(text: string): Promise<Caught> {
      const caught = deferred<Caught>();
      trap = { text, spring: caught.resolve };
      return caught.promise;
    },
  };
}

/** The events of one kind, as they are stored from now on. */
export function watch(rumo: Rumo, type: string): object[] {
  const events: object[] = [];
  rumo.subscribe((event) => event.type === type && events.push(event));
  return events;
}

export async function expectCleanAudit(rumo: Rumo): Promise<void> {
  expect((await rumo.auditVerify()).problems).toEqual([]);
  expect((await rumo.metrics()).findings).toEqual([]);
}
