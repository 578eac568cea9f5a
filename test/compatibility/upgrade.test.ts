import { readFileSync } from "node:fs";
import Database from "better-sqlite3";
import { describe, expect, it } from "vitest";
import type { Rumo, Run } from "../../src/index.js";
import { MIGRATIONS } from "../../src/store/migrations/list.js";
import { isPostgresUrl, openStore } from "../../src/store/open.js";
import { openPostgres } from "../../src/store/postgres/open.js";
import { openSqlite } from "../../src/store/sqlite/open.js";
import { approve, open } from "../runs/harness.js";
import { describeStores, onServer } from "../store/databases.js";
import { GUARDED } from "./catalog.js";

const REUSED = { code: "KEY_REUSED" };
const KNOWN_TO_RELEASE = MIGRATIONS.slice(0, MIGRATIONS.findIndex(({ name }) => name === "releases-1") + 1);

async function waitingRun(rumo: Rumo): Promise<Run> {
  const [waiting] = (await rumo.runs({ status: "AWAITING_CONFIRMATION" })).runs;
  return rumo.show(waiting?.runId ?? "none");
}

describeStores("a store that 0.1.0 wrote", (newDatabase) => {
  async function upgraded(): Promise<{ rumo: Rumo; db: string }> {
    const db = await newDatabase();
    const file = `./upgrades/0.1.0-${isPostgresUrl(db) ? "postgres" : "sqlite"}.sql`;
    const sql = readFileSync(new URL(file, import.meta.url), "utf8");
    if (isPostgresUrl(db)) await onServer(db, sql);
    else new Database(db).exec(sql).close();
    return { rumo: await open(GUARDED, { db }), db };
  }

  it("goes on with its waiting run, whose read has no write mark and is made again", async () => {
    const { rumo } = await upgraded();
    const run = await approve(rumo, await waitingRun(rumo));
    expect(run.status).toBe("COMPLETED");
    expect(run.steps.map((step) => [step.capabilityId, step.attempts])).toEqual([
      ["quote", 2],
      ["pay", 1],
    ]);
    expect(await rumo.auditVerify()).toMatchObject({ ok: true, runs: 4 });
  });

  it("reuses none of its evidence, and then the new", async () => {
    const { rumo } = await upgraded();
    const quote = async () => (await rumo.run("quote", { input: { sku: "quoted" } })).steps[0]?.capabilityId;
    expect([await quote(), await quote()]).toEqual(["quote", "reuse:price"]);
  });

  it("can have its unfinished runs held after a restore", async () => {
    const { rumo } = await upgraded();
    const { runId } = await waitingRun(rumo);
    expect((await rumo.markRestored()).held).toMatchObject([{ runId }]);
    expect((await rumo.show(runId)).status).toBe("REQUIRES_REVIEW");
  });

  it("is then refused by that release", async () => {
    const { rumo, db } = await upgraded();
    await rumo.runs();
    const opening = isPostgresUrl(db)
      ? openPostgres(db, { mustExist: true, leaseMs: 1000 }, KNOWN_TO_RELEASE)
      : openSqlite(db, true, KNOWN_TO_RELEASE);
    await expect(opening).rejects.toMatchObject({ code: "STORE_TOO_NEW" });
  });

  it("takes no event from a process of that release that had it open", async () => {
    const { rumo, db } = await upgraded();
    await rumo.runs();
    const store = await openStore(db);
    const append =
      "INSERT INTO events (tenant, run, position, epoch, hash, body) VALUES ('default', 1, 999, 1, '', '')";
    await expect(store.tables.execute(append).finally(() => store.close())).rejects.toThrow(/column.* "?epoch/);
  });

  describe("and its keys", () => {
    it("answer the same request until the run is erased, and then refuse every request", async () => {
      const { rumo } = await upgraded();
      const buy = (key: string, sku: string) => rumo.run("buy", { input: { sku }, key, yes: true });
      const { runId, status } = await buy("kept", "kept");
      expect(status).toBe("COMPLETED");
      await rumo.erase({ runId });
      for (const key of ["kept", "erased"]) {
        await expect(buy(key, key)).rejects.toMatchObject(REUSED);
        await expect(buy(key, "other")).rejects.toMatchObject(REUSED);
      }
      expect((await rumo.runs()).runs).toHaveLength(4);
    });
  });
});
