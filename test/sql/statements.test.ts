import { createServer } from "node:net";
import { expect, it, onTestFinished, vi } from "vitest";
import { createInvoker } from "../../src/handlers/invoker.js";
import type { Call } from "../../src/model/call.js";
import { Decimal } from "../../src/model/decimal.js";
import { type Facts, newFacts } from "../../src/model/facts.js";
import type { SqlHandler } from "../../src/model/sql-handler.js";
import { eventually } from "../cluster/harness.js";
import { failureOf, resultOf } from "../handlers/harness.js";
import { describePostgres } from "../store/databases.js";
import { freePort } from "../support/servers.js";
import { BANK, CREDIT, session, startRelay, withTables } from "./harness.js";

/** Calls statements through one invoker. One that states `rows` is a write. Its values are the facts `p0`, `p1`… */
function caller(url: string, env: Record<string, string> = {}, tenants: Record<string, object> = {}) {
  const capabilities = new Map();
  const catalog = {
    capabilities,
    services: new Map([["db", { id: "db", url }]]),
    tenants: new Map(Object.entries(tenants).map(([id, own]) => [id, { id, env: own }])),
  };
  const invoker = createInvoker(catalog as never, env);
  onTestFinished(() => invoker.close());
  const start = (query: string, values: unknown[] = [], more: Partial<SqlHandler> = {}, call: Partial<Call> = {}) => {
    const run = { kind: "sql", service: "db", query, params: values.map((_, n) => `\${facts.p${n}}`), ...more };
    capabilities.set("it", { id: "it", optional: [], run, dryRun: run });
    const facts: Facts = newFacts(Object.fromEntries(values.map((value, n) => [`p${n}`, value])));
    return invoker.invoke(
      {
        ...{ runId: "r", capabilityId: "it", mode: "run", idempotencyKey: "k", attempt: 1, timeoutMs: 60_000 },
        items: [{ stepId: "s", input: facts, facts, idempotencyKey: "k" }],
        principal: { tenant: "default", user: "ana", roles: [] },
        write: more.rows !== undefined,
        ...call,
      },
      async () => undefined,
    );
  };
  const call = async (...given: Parameters<typeof start>) => (await start(...given).outcomes)[0];
  const row = async (...given: Parameters<typeof start>) =>
    (resultOf(await call(...given)) as { rows: Facts[] }).rows[0];
  return {
    start,
    call,
    row,
    invoker,
    fails: async (...given: Parameters<typeof start>) => failureOf(await call(...given)),
  };
}

describePostgres("a sql statement", (newDatabase) => {
  async function stage(tables = "") {
    const db = await withTables(await newDatabase(), BANK + tables);
    return { db, ...caller(db.url) };
  }

  it("gives each value back as it was sent", async () => {
    const { row } = await stage("CREATE TYPE mood AS ENUM ('a b', 'c'); CREATE DOMAIN big AS bigint;");
    const [long, precise] = [1234567890123456789n, new Decimal("0.123456789012345678901")];
    const bytes = new Uint8Array([0, 255, 92]);
    const cases: [string, unknown][] = [
      ["int8", long],
      ["int8", 7],
      ["big", -long],
      ["numeric", precise],
      ["numeric", "NaN"],
      ["float8", 0.1 + 0.2],
      ["float8", "-Infinity"],
      ["bool", false],
      ["text", null],
      ["text", "'; DROP TABLE accounts; -- $1 ${x} \\ ü😀"],
      ["bytea", bytes],
      ["date", "2024-02-29"],
      ["timestamp", "2024-03-31T02:30:00.000001"],
      ["timestamptz", "1899-03-31T02:30:00.123456Z"],
      ["timestamptz", "infinity"],
      [
        "int8[]",
        [
          [long, null],
          [1, 2],
        ],
      ],
      ["big[]", [long]],
      ["numeric[]", [precise, 1.5]],
      ["text[]", ["NULL", null, "", 'a",{b}\\']],
      ["text[]", []],
      ["mood[]", ["a b", "c"]],
      ["bytea[]", [bytes]],
      ["jsonb", { id: long, rate: precise, list: [1, null] }],
      ["jsonb", [long, "a"]],
      ["json", '{"admin":true}'],
      ["jsonb[]", [[1], { id: long }]],
    ];
    for (const [type, value] of cases) {
      const got = (await row(`SELECT $1::${type} AS v`, [value]))?.v;
      expect([type, got, String(got)]).toEqual([type, value, String(value)]);
    }
  });

  it("reads times and bytes alike under any settings, and leaves the session its time zone", async () => {
    const { db } = await stage();
    const options = "-c TimeZone=Asia/Kolkata -c DateStyle=SQL,DMY -c bytea_output=escape -c extra_float_digits=-5";
    const { row } = caller(`${db.url}?options=${encodeURIComponent(options)}`);
    const query = "SELECT $1::timestamptz AS at, $1::timestamptz::date AS day, 'a'::bytea AS b, 1 / 3::float8 AS f";
    expect(await row(query, [new Date("2024-01-01T23:00:00.5Z")])).toEqual({
      at: "2024-01-01T23:00:00.5Z",
      day: "2024-01-02",
      b: new Uint8Array([97]),
      f: 1 / 3,
    });
  });

  it("takes bytes and long numbers in the form that JSON gives them", async () => {
    const { row } = await stage();
    const got = await row("SELECT $1::bytea AS b, $2::int8 AS n", [{ base64: "AP8=" }, "1234567890123456789"]);
    expect(got).toEqual({ b: new Uint8Array([0, 255]), n: 1234567890123456789n });
  });

  it("refuses a value that would not arrive as it is", async () => {
    const { fails } = await stage();
    for (const value of [undefined, "a\0b", "\ud800", { a: 1 }, [1], new Uint8Array(1)]) {
      expect(await fails("SELECT $1::text", [value])).toMatchObject({ class: "VALIDATION_ERROR", delivery: "unsent" });
    }
  });

  it("does not shorten a list by an entry that is absent", async () => {
    const { fails } = await stage();
    const failure = await fails("SELECT $1::int[]", [1], { params: [["${facts.p0}", "${facts.other}"]] });
    expect(failure).toMatchObject({ delivery: "unsent", message: expect.stringContaining("params[0]") });
  });

  it("loses no column", async () => {
    const { row, fails } = await stage();
    expect(Object.entries((await row('SELECT 1 AS "__proto__"')) ?? {})).toEqual([["__proto__", 1]]);
    expect((await fails("SELECT 1 AS id, 2 AS id")).message).toContain('Two columns are called "id"');
  });

  it("stops reading at its size limit", async () => {
    const { fails, row } = await stage();
    for (const query of ["SELECT generate_series(1, 1e12::int8)", "SELECT repeat('x', 9000000)"]) {
      expect((await fails(query, [], { maxResponseBytes: 100_000 })).message).toContain("maxResponseBytes (100000)");
    }
    expect(await row("SELECT 1 AS n")).toEqual({ n: 1 });
  });

  it("commits only the stated number of rows, wherever the change is made", async () => {
    const { db, call, fails } = await stage(`
      CREATE FUNCTION zero(last int) RETURNS void LANGUAGE sql AS 'UPDATE accounts SET cents = 0 WHERE id <= last';
      CREATE PROCEDURE wipe() LANGUAGE sql AS 'DELETE FROM accounts';`);
    for (const [query, rows, count] of [
      ["UPDATE accounts SET cents = 0", 1, 3],
      ["UPDATE accounts SET cents = 0", { max: 2 }, 3],
      ["UPDATE accounts SET cents = 0 WHERE false", 1, 0],
      ["WITH u AS (UPDATE accounts SET cents = 0 RETURNING id) SELECT count(*) FROM u", 1, 3],
      ["WITH d AS (DELETE FROM accounts) INSERT INTO notes VALUES (1)", 1, 3],
      ["WITH n AS (INSERT INTO notes VALUES (1)) UPDATE accounts SET cents = 0 WHERE false", 1, 0],
      ["SELECT zero(2)", 1, 2],
      ["SELECT zero(0)", 1, 0],
      ["CALL wipe()", { max: 1 }, 3],
    ] as const) {
      const message = expect.stringContaining(`changed ${count} rows`);
      expect(await fails(query, [], { rows })).toMatchObject({ delivery: "refused", transient: false, message });
    }
    expect(await db.books()).toEqual(["100,100,100", ""]);

    expect(resultOf(await call("SELECT zero(1)", [], { rows: 1 }))).toMatchObject({ rowCount: 1 });
    expect(resultOf(await call(CREDIT, [2], { rows: { max: 2 } }))).toEqual({ rowCount: 1, rows: [{ cents: 105 }] });
    const move = "WITH d AS (DELETE FROM accounts WHERE id = 3 RETURNING cents) INSERT INTO notes SELECT * FROM d";
    expect(resultOf(await call(move, [], { rows: 1 }))).toEqual({ rowCount: 1, rows: [] });
    expect(await db.books()).toEqual(["0,105", "100"]);
  });

  it("does not count the wait for a free connection against the time-out", async () => {
    const { db, start } = await stage();
    await db.run("SELECT pg_advisory_lock(7)");
    const holders = Array.from({ length: 10 }, () => start("SELECT pg_advisory_xact_lock_shared(7)"));
    await eventually(async () => expect(await db.waiting()).toHaveLength(10));
    const queued = start("SELECT 1 AS one", [], {}, { timeoutMs: 2000 });
    await new Promise((resolve) => setTimeout(resolve, 2200));
    await db.run("SELECT pg_advisory_unlock(7)");
    await Promise.all(holders.map(({ outcomes }) => outcomes));
    expect(resultOf((await queued.outcomes)[0])).toMatchObject({ rows: [{ one: 1 }] });
  });

  it("changes nothing as a read or a dry run, and never runs two statements", async () => {
    const { db, fails, row } = await stage();
    expect(await fails(CREDIT, [1])).toMatchObject({ class: "AUTHORIZATION_ERROR", delivery: "refused" });
    expect(await row(CREDIT, [1], { rows: 1 }, { mode: "dryRun", write: false })).toEqual({ cents: 105 });
    expect((await fails("COMMIT; DELETE FROM accounts")).message).toContain("multiple commands");
    expect(await db.books()).toEqual(["100,100,100", ""]);
  });

  it("classifies errors, also those that come at the commit", async () => {
    const { db, fails } = await stage(`
      CREATE TABLE once (id int UNIQUE DEFERRABLE INITIALLY DEFERRED); INSERT INTO once VALUES (1);
      CREATE FUNCTION fail(state text) RETURNS int LANGUAGE plpgsql AS $$BEGIN RAISE 'no' USING ERRCODE = state; END$$;`);
    for (const [query, errorClass, transient] of [
      ["UPDATE accounts SET cents = -1 WHERE id = 1", "BUSINESS_RULE", false],
      ["INSERT INTO accounts VALUES (1, 1)", "CONFLICT", false],
      ["INSERT INTO once VALUES (1)", "CONFLICT", false],
      ["DELETE FROM nowhere", "VALIDATION_ERROR", false],
      ["SELECT fail('40001')", "CONFLICT", true],
      ["SELECT fail('40P01')", "CONFLICT", true],
      ["SELECT fail('42501')", "AUTHORIZATION_ERROR", false],
      ["SELECT pg_terminate_backend(pg_backend_pid())", "NETWORK", true],
    ] as const) {
      expect(await fails(query, [], { rows: 1 }), query).toMatchObject({
        class: errorClass,
        transient,
        delivery: "refused",
      });
    }
    expect(await db.column("SELECT count(*) FROM once")).toEqual(["1"]);
  });

  it("cancels a statement that is aborted or times out", async () => {
    const { db, start, fails } = await stage();
    await (await session(db.url)).run("BEGIN; LOCK accounts");
    const blocked = start(CREDIT, [1], { rows: 1 }, { timeoutMs: 3_600_000 });
    await eventually(async () => expect(await db.waiting()).toHaveLength(1));
    blocked.abort();
    expect(failureOf((await blocked.outcomes)[0]).delivery).toBe("unsent");
    await eventually(async () => expect(await db.waiting()).toEqual([]));
    expect(await fails(CREDIT, [1], { rows: 1 }, { timeoutMs: 200 })).toMatchObject({
      class: "TIMEOUT",
      transient: true,
    });
  });

  it("reuses a connection with nothing left on it, replaces a dead one, and closes them", async () => {
    const { db } = await stage();
    const relay = await startRelay(db.url);
    const { row, invoker } = caller(relay.url);
    const taint = "SELECT pg_backend_pid() AS pid, set_config('search_path', 'x', false), pg_advisory_lock(1)";
    const { pid } = (await row(taint, [], { rows: 0 })) ?? {};
    const look = "SELECT pg_backend_pid() AS pid, pg_advisory_unlock(1) AS held FROM accounts";
    expect(await row(look)).toEqual({ pid, held: false });

    void relay.catch("BEGIN").then(({ cut }) => cut());
    expect((await row(look))?.pid).not.toBe(pid);
    await invoker.close();
    const open = "SELECT pid FROM pg_stat_activity WHERE application_name = 'rumo' AND datname = current_database()";
    await eventually(async () => expect(await db.column(open)).toEqual([]));
  });

  it("gives each tenant its own URL and connections", async () => {
    const { db } = await stage();
    const tenants = { a: { DB: "${env.MAIN}" }, b: { DB: "${env.MAIN}" }, c: { DB: "${env.UNSET}" } };
    const { row, fails } = caller("${env.DB}", { MAIN: db.url, DB: db.url }, tenants);
    const as = (tenant: string) => ["SELECT pg_backend_pid()", [], {}, { principal: { tenant, user: "u", roles: [] } }];
    expect(await row(...(as("a") as [string]))).not.toEqual(await row(...(as("b") as [string])));
    expect((await fails(...(as("c") as [string]))).message).toContain("DB is not set");
  });
});

it("sends only the password that the URL holds, and shows it in no message", async () => {
  const heard: string[] = [];
  const message = (type: string, body: string) =>
    Buffer.from(`${type}\0\0\0${String.fromCharCode(body.length + 4)}${body}`);
  const port = await freePort();
  const server = createServer((socket) => {
    socket.on("error", () => undefined);
    socket.on("data", (chunk) => {
      if (chunk[0] === 0) return void socket.write(message("R", "\0\0\0\x03"));
      if (chunk[0] === "p".charCodeAt(0)) heard.push(String(chunk.subarray(5, -1)));
      socket.end(message("E", `SFATAL\0C28P01\0Mnot ${heard.at(-1)}\0\0`));
    });
  }).listen(port, "127.0.0.1");
  onTestFinished(() => void server.close());
  vi.stubEnv("PGPASSWORD", "the store's own");
  onTestFinished(() => void vi.unstubAllEnvs());

  const failures = [
    await caller(`postgres://app:\${env.PW}@127.0.0.1:${port}/crm`, { PW: "p@ss/w#rd" }).fails("SELECT 1"),
    await caller(`postgres://app:hunter%202@127.0.0.1:${port}/crm`).fails("SELECT 1"),
    await caller(`postgres://app@127.0.0.1:${port}/crm`).fails("SELECT 1"),
  ];
  expect(heard).toEqual(["p@ss/w#rd", "hunter 2"]);
  expect(failures.map((failure) => failure.class)).toEqual(Array(3).fill("AUTHORIZATION_ERROR"));
  expect(JSON.stringify(failures)).not.toMatch(/w#rd|hunter/);
});

it.each([
  ["https://api.invalid", "needs a postgres:// URL"],
  ["postgres://app:12/34@db.invalid/crm", "Percent-encode"],
])("does not connect to %s", async (DB, message) => {
  expect((await caller("${env.DB}", { DB }).fails("SELECT 1")).message).toContain(message);
});
