import { expect, it } from "vitest";
import type { Run } from "../../src/index.js";
import { eventually } from "../cluster/harness.js";
import { open } from "../runs/harness.js";
import { describePostgres, newSqlite } from "../store/databases.js";
import { startCli, tempProject } from "../support/cli.js";
import { BANK, bankCatalog, expectCleanAudit, SLOW_COMMIT, startRelay, watch, withTables } from "./harness.js";

describePostgres("a sql write whose process is killed", (newDatabase) => {
  async function stage(store: "SQLite" | "PostgreSQL", env: object = {}) {
    const db = await withTables(await newDatabase(), BANK + SLOW_COMMIT);
    const relay = await startRelay(db.url);
    const location = store === "SQLite" ? await newSqlite() : await newDatabase();
    const rumo = await open(bankCatalog(), { db: location, env: { DB: relay.url } });
    const cwd = tempProject({ "rumo.json": bankCatalog() });
    const owner = startCli(["run", "main", "--input", "id=1", "--db", location], {
      cwd,
      env: { DB: relay.url, ...env },
    });
    const resume = async (): Promise<Run> => {
      const runId = (await rumo.runs()).runs[0]?.runId ?? "none";
      return eventually(() => rumo.resume(runId));
    };
    return {
      ...{ db, relay, rumo, owner, resume },
      async kill() {
        owner.child.kill("SIGKILL");
        await owner.result;
      },
      async expectOnce(run: Run, attempts: number) {
        expect([run.status, run.steps[0]?.attempts]).toEqual(["COMPLETED", attempts]);
        expect(await db.books()).toEqual(["105,100,100", "105"]);
        await expectCleanAudit(rumo);
      },
    };
  }

  for (const store of ["SQLite", "PostgreSQL"] as const) {
    it.each([
      ["before its receipt", "pg_current_xact_id", false, 2],
      ["between its receipt and the commit", "COMMIT", false, 2],
      ["after the commit", "COMMIT", true, 1],
    ])(`is applied once if that is %s, with the store in ${store}`, async (_when, text, arrives, attempts) => {
      const { relay, kill, resume, expectOnce } = await stage(store);
      const caught = await relay.catch(text);
      if (arrives) await caught.deliver();
      await kill();
      caught.cut();
      await expectOnce(await resume(), attempts);
    });

    it(`is applied once if that is during the commit, with the store in ${store}`, async () => {
      const { db, rumo, kill, resume, expectOnce } = await stage(store);
      await db.run("SELECT pg_advisory_lock(7)");
      await eventually(async () => expect(await db.waiting()).toEqual(["COMMIT"]));
      await kill();
      const pauses = watch(rumo, "PLAN_STEP_DEFERRED");
      const resumed = resume();
      await eventually(() => expect(pauses).not.toEqual([]));
      await db.run("SELECT pg_advisory_unlock(7)");
      await expectOnce(await resumed, 1);
    });
  }

  it("never commits from an owner that was only frozen, and has been replaced", async () => {
    const { db, relay, owner, resume, expectOnce } = await stage("SQLite", { RUMO_LEASE_MS: "1000" });
    const caught = await relay.catch("pg_current_xact_id");
    owner.child.kill("SIGSTOP");
    caught.pass();
    const resumed = resume();
    // The new owner's statement waits for the old one's row.
    await eventually(async () => expect(await db.waiting()).toHaveLength(1));
    owner.child.kill("SIGCONT");
    expect((await owner.result).stderr).toContain("taken run");
    await expectOnce(await resumed, 2);
  });
});
