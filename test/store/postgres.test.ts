import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { auditHead } from "../../src/audit/checkpoint.js";
import { auditVerify } from "../../src/audit/verify.js";
import { copyStore } from "../../src/store/copy.js";
import { MIGRATIONS } from "../../src/store/migrations/list.js";
import type { Migration } from "../../src/store/migrations/migration.js";
import { openStore } from "../../src/store/open.js";
import { openPostgres } from "../../src/store/postgres/open.js";
import { tablesOn } from "../../src/store/sql/tables.js";
import { openSqlite } from "../../src/store/sqlite/open.js";
import { record, recordRun, soundRun } from "../audit/journals.js";
import { describePostgres, newFolder, newSqlite, onServer, open } from "./databases.js";
import { started } from "./writer.js";

interface Relay {
  url: string;
  /** `losingCommit` passes the next COMMIT on, and cuts the line when its answer comes. */
  state: "up" | "down" | "losingCommit";
  cut(): void;
}

/** Stands between a store and the test server, so that the line can be cut. */
async function relayTo(location: string): Promise<Relay> {
  const target = new URL(location);
  const sockets = new Set<Socket>();
  const server = createServer((client) => {
    if (relay.state === "down") return void client.destroy();
    const upstream = connect(Number(target.port || 5432), target.hostname);
    let committing = false;
    client.on("data", (data) => {
      committing = relay.state === "losingCommit" && data.includes("COMMIT\0");
      upstream.write(data);
    });
    upstream.on("data", (data) => (committing ? relay.cut() : client.write(data)));
    for (const socket of [client, upstream]) {
      sockets.add(socket.setNoDelay());
      socket.on("error", () => undefined).on("close", () => [client.destroy(), upstream.destroy()]);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = new URL(location);
  url.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const relay: Relay = {
    url: url.href,
    state: "up",
    cut(): void {
      for (const socket of sockets) socket.destroy();
    },
  };
  return relay;
}

describe("a postgres:// URL", () => {
  it("never shows its password", async () => {
    const server = createServer((socket) => socket.destroy());
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const place = `127.0.0.1:${(server.address() as AddressInfo).port}/rumo`;
    const cases = [
      [`postgres://ana:hunter2@${place}`, "STORE_FAILED"],
      [`postgresql://${place}?password=hunter2`, "STORE_FAILED"],
      [`postgres://ana:1/hunter2@${place}`, "INVALID_DATABASE"],
      ["postgres://ana:hunter2@127.0.0.1:port/rumo", "INVALID_DATABASE"],
      [`postgress://ana:hunter2@${place}`, "INVALID_DATABASE"],
    ] as const;
    for (const [url, code] of cases) {
      await expect(openStore(url)).rejects.toMatchObject({ code, message: expect.not.stringContaining("hunter2") });
    }
  });
});

describePostgres("a store", (newDatabase) => {
  it("is refused when it is absent or another program's", async () => {
    const location = await newDatabase();
    await expect(openStore(location, { mustExist: true })).rejects.toMatchObject({ code: "STORE_NOT_FOUND" });
    await onServer(location, "CREATE SCHEMA rumo; CREATE TABLE rumo.runs (id int)");
    await expect(openStore(location)).rejects.toMatchObject({ code: "NOT_A_RUMO_DATABASE" });
  });

  it("is unavailable while the server is away, and carries on when it is back", async () => {
    const relay = await relayTo(await newDatabase());
    const store = await open(relay.url);
    const run = await started(store, "r1");
    relay.cut();
    expect(await run.append()).toMatchObject({ outcome: "stored" });

    relay.state = "down";
    relay.cut();
    await expect(run.append()).rejects.toMatchObject({ kind: "unavailable" });
    await expect(store.load(run.lease)).rejects.toMatchObject({ kind: "unavailable" });
    relay.state = "up";
    expect(await run.append()).toMatchObject({ head: { position: 3 } });
  });

  it("rejects appends whose commit went unanswered, and stores them once", async () => {
    const relay = await relayTo(await newDatabase());
    const store = await open(relay.url);
    const [first, second] = [await started(store, "r1"), await started(store, "r2")];
    relay.state = "losingCommit";
    const results = await Promise.allSettled([first.append(), second.append()]);
    expect(results).toMatchObject(Array(2).fill({ reason: { kind: "unavailable" } }));
    relay.state = "up";
    expect(await first.append()).toEqual({ outcome: "fenced" });
    expect(await store.events(first.lease)).toHaveLength(2);
  });

  it("is copied from SQLite whole, and goes on from there", async () => {
    const [from, to] = [await newSqlite(), await newDatabase()];
    const source = await open(from);
    await Promise.all(Array.from({ length: 50 }, (_, n) => recordRun(source, `r${n}`)));
    await source.erase("acme", { runId: "r1" });
    const unfinished = await recordRun(source, "unfinished", soundRun().slice(0, 4), "RUNNING");
    const [head, secret] = [await auditHead(source), await source.tenantSecret("acme")];
    await expect(copyStore(from, to)).rejects.toMatchObject({ code: "STORE_IN_USE" });
    await source.close();

    expect((await copyStore(from, to)).tables).toMatchObject({ runs: 51, events: 50 * 4 + 1, tenants: 1 });
    await expect(copyStore(from, to)).rejects.toMatchObject({ code: "STORE_NOT_EMPTY" });
    const target = await open(to, { mustExist: true });
    expect([await auditHead(target), await target.tenantSecret("acme")]).toEqual([head, secret]);
    await record(await unfinished.claimedBy(target), soundRun().slice(4), "COMPLETED");
    await recordRun(target, "new");
    expect(await auditVerify(target, { head })).toMatchObject({ ok: true, runs: 52 });
  });

  it("is copied with a later migration's tables, or not at all if a row reads back changed", async () => {
    const notes: Migration = {
      name: "notes-1",
      statements: ({ serial }) => [`CREATE TABLE notes (id ${serial}, weight REAL)`],
    };
    const migrations = [...MIGRATIONS, notes];
    const [from, to] = [await newSqlite(), await newDatabase()];
    await recordRun(await open(from), "r1").then((run) => run.store.close());
    const source = await openSqlite(from, true, migrations);
    // PostgreSQL's REAL has half the digits of SQLite's.
    await tablesOn(source).insert("notes", ["weight"], [[Math.PI]]);
    await expect(copyStore(from, to, migrations)).rejects.toMatchObject({ code: "COPY_MISMATCH" });
    await tablesOn(source).execute("UPDATE notes SET weight = 0.5");
    await source.close();

    expect((await copyStore(from, to, migrations)).tables).toMatchObject({ runs: 1, notes: 1 });
    const target = await openPostgres(to, { mustExist: true, leaseMs: 30_000 }, migrations);
    onTestFinished(() => target.close());
    await tablesOn(target).insert("notes", ["weight"], [[2]]);
    expect(await tablesOn(target).select("SELECT id FROM notes ORDER BY id")).toEqual([{ id: 1 }, { id: 2 }]);
  });

  it("is restored from pg_dump, and matches its head", async () => {
    const [from, to] = [await newDatabase(), await newDatabase()];
    const source = await open(from);
    await recordRun(source, "r1");
    const head = await auditHead(source);
    const dump = join(newFolder(), "rumo.dump");
    expect(spawnSync("pg_dump", ["--format=custom", "--schema=rumo", `--file=${dump}`, from])).toMatchObject({
      status: 0,
    });
    expect(spawnSync("pg_restore", ["--single-transaction", "--no-owner", `--dbname=${to}`, dump])).toMatchObject({
      status: 0,
    });
    const restored = await open(to, { mustExist: true });
    await recordRun(restored, "r2");
    expect(await auditVerify(restored, { head })).toMatchObject({ ok: true, runs: 2 });
  }, 30_000);
});
