import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { eventually } from "../cluster/harness.js";
import { open } from "../runs/harness.js";
import { onServer } from "../store/databases.js";
import { findPostgres, startPostgres, type TestServer } from "../support/servers.js";
import { needed, postgresUrl } from "../support/services.js";
import { BANK, bankCatalog, expectCleanAudit, session, startRelay, watch, withTables } from "./harness.js";

// It crashes its server, so it starts its own.
const programs = postgresUrl() && needed("crash", findPostgres(), "initdb is not installed");
const EVERY_OVERLOAD = `SELECT oid::regprocedure FROM pg_proc WHERE proname = 'pg_logical_emit_message'`;

describe.skipIf(!programs)("a sql write whose database stops during the commit", () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startPostgres(programs as string);
    // Nothing reaches the disk unless Rumo sees to it.
    for (const setting of ["wal_writer_delay = '10s'", "synchronous_commit = off", "autovacuum = off"]) {
      await onServer(server.address, `ALTER SYSTEM SET ${setting}`);
    }
    await onServer(server.address, "SELECT pg_reload_conf(); CREATE ROLE clerk LOGIN");
  });
  afterAll(() => server.remove());

  /** A run by an ordinary role, caught at its first commit. */
  async function stage({ mayFlush = true } = {}) {
    const db = await withTables(server.address, `${BANK} GRANT ALL ON accounts, notes TO clerk`);
    for (const name of await db.column(EVERY_OVERLOAD)) {
      await db.run(mayFlush ? `GRANT ALL ON FUNCTION ${name} TO PUBLIC` : `REVOKE ALL ON FUNCTION ${name} FROM PUBLIC`);
    }
    await db.run("CHECKPOINT");
    const relay = await startRelay(server.address.replace("postgres@", "clerk@"));
    const rumo = await open(bankCatalog(), { env: { DB: relay.url } });
    const pauses = watch(rumo, "PLAN_STEP_DEFERRED");
    const running = rumo.run("main", { input: { id: 1 } });
    const commit = await relay.catch("COMMIT");
    const [xid] = await db.column("SELECT backend_xid FROM pg_stat_activity WHERE backend_xid IS NOT NULL");
    return { relay, rumo, pauses, running, commit, xid };
  }

  /** Others commit until the id has been passed. Gives the id's status then. */
  async function othersCommit(url: string, xid: string | undefined) {
    const db = await session(url);
    while (Number((await db.column("SELECT pg_current_xact_id()"))[0]) <= Number(xid));
    return { ...db, status: (await db.column(`SELECT pg_xact_status('${xid}')`))[0] };
  }

  it("asks until the database is back, and finds a commit that got through", async () => {
    const { rumo, pauses, running, commit } = await stage();
    await commit.deliver();
    await server.crash();
    commit.cut();
    await eventually(() => expect(pauses.length).toBeGreaterThan(1));
    await server.start();
    expect(await running).toMatchObject({ status: "COMPLETED", steps: [{ attempts: 1 }, { attempts: 1 }] });
    expect(await (await session(server.address)).books()).toEqual(["105,100,100", "105"]);
    await expectCleanAudit(rumo);
  });

  it("sends it again if the commit did not, since its id is given to nobody else", async () => {
    const { running, commit, xid } = await stage();
    await server.crash();
    await server.start();
    const db = await othersCommit(server.address, xid);
    expect(db.status).toBe("aborted");
    commit.cut();
    expect((await running).status).toBe("COMPLETED");
    expect(await db.books()).toEqual(["105,100,100", "105"]);
  });

  it.each(["the server", "one backend"])(
    "asks a person if the id may have been reused after %s crashed",
    async (what) => {
      const { running, commit, xid } = await stage({ mayFlush: false });
      if (what === "the server") {
        await server.crash();
        await server.start();
      } else {
        const victim = await session(server.address);
        const bystander = await session(server.address);
        process.kill(Number((await victim.column("SELECT pg_backend_pid()"))[0]), "SIGKILL");
        await eventually(() => expect(bystander.run("SELECT 1")).rejects.toThrow());
      }
      const db = await eventually(() => othersCommit(server.address, xid));
      commit.cut();
      expect(await running).toMatchObject({ status: "REQUIRES_REVIEW", error: { code: "WRITE_IN_DOUBT" } });
      expect(await db.books()).toEqual(["100,100,100", ""]);
    },
  );

  it("waits while the database is a standby, and does not believe a commit once it has been promoted", async () => {
    const { pauses, running, commit } = await stage();
    const [folder = ""] = await (await session(server.address)).column("SHOW data_directory");
    await commit.deliver();
    await server.crash();
    writeFileSync(join(folder, "standby.signal"), "");
    await server.start();
    commit.cut();
    await eventually(() => expect(pauses).not.toEqual([]));
    await onServer(server.address, "SELECT pg_promote()");
    const message = expect.stringContaining("failed over");
    expect(await running).toMatchObject({ status: "REQUIRES_REVIEW", error: { message } });
  });

  it.each([
    ["has not reached the id", false, "has not reached"],
    ["has committed that id", true, "cannot vouch"],
  ])("asks a person if the URL now leads to another cluster, which %s", async (_what, passed, message) => {
    const other = await startPostgres(programs as string);
    onTestFinished(() => other.remove());
    const { relay, running, commit, xid } = await stage();
    const db = await session(other.address);
    await db.run("CREATE ROLE clerk LOGIN");
    if (passed) await othersCommit(other.address, xid);
    relay.pointAt(other.address);
    await commit.deliver();
    relay.cutAll();
    expect(await running).toMatchObject({
      status: "REQUIRES_REVIEW",
      error: { message: expect.stringContaining(message) },
    });
  });
});
