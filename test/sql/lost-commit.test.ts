import { expect, it } from "vitest";
import type { CatalogDefinition } from "../../src/index.js";
import { eventually } from "../cluster/harness.js";
import { approve, open, outcomes, REQUESTER, SUPERVISED } from "../runs/harness.js";
import { describeEngines } from "../scenarios/engines.js";
import { PATIENTLY, serve } from "../server/harness.js";
import { describePostgres } from "../store/databases.js";
import {
  BANK,
  bankCatalog,
  type Caught,
  expectCleanAudit,
  SLOW_COMMIT,
  sql,
  startRelay,
  watch,
  withTables,
} from "./harness.js";

const LOSSES: [string, (commit: Caught) => unknown, number][] = [
  ["the commit", ({ cut }) => cut(), 2],
  ["the commit's answer", ({ deliver, cut }) => deliver().then(() => cut()), 1],
];
const ONE = { input: { id: 1 }, ...REQUESTER };

describePostgres("a sql write", (newDatabase) => {
  async function stage(catalog: object = bankCatalog(), tables = "") {
    const db = await withTables(await newDatabase(), BANK + tables);
    const relay = await startRelay(db.url);
    return { db, relay, rumo: await open(catalog, { env: { DB: relay.url } }) };
  }

  describeEngines("that is cut off", (openRumo) => {
    it.each(LOSSES)("is applied once when %s is lost, and its result goes on", async (_what, lose, attempts) => {
      const db = await withTables(await newDatabase());
      const relay = await startRelay(db.url);
      const rumo = await openRumo({ ...bankCatalog(), services: [{ id: "db", url: relay.url }] });
      void relay.catch("COMMIT").then(lose);
      const run = await rumo.run("main", ONE);
      expect([run.status, run.steps[0]?.attempts]).toEqual(["COMPLETED", attempts]);
      expect(await db.books()).toEqual(["105,100,100", "105"]);
      await expectCleanAudit(rumo);
    });
  });

  it.each(LOSSES)("keeps its approval when %s is lost, and trusts no key", async (_what, lose) => {
    const { db, relay, rumo } = await stage({ ...bankCatalog({ idempotent: true }), policies: SUPERVISED });
    const asked = await rumo.run("main", ONE);
    void relay.catch("COMMIT").then(lose);
    expect((await approve(rumo, asked)).status).toBe("COMPLETED");
    expect(await db.books()).toEqual(["105,100,100", "105"]);
    await expectCleanAudit(rumo);
  });

  it.each(LOSSES)("is applied once for each item when %s is lost", async (_what, lose) => {
    const { db, relay, rumo } = await stage();
    void relay.catch("COMMIT").then(lose);
    expect((await rumo.run("all", { input: { ids: [1, 2, 3] } })).status).toBe("COMPLETED");
    expect(await db.books()).toEqual(["105,105,105", "105,105,105"]);
    await expectCleanAudit(rumo);
  });

  it.each(LOSSES)("is undone once when %s of its compensation is lost", async (_what, lose) => {
    const debit = {
      id: "debit",
      run: sql("UPDATE accounts SET cents = cents - 5 WHERE id = $1", ["${facts.id}"], { rows: 1 }),
    };
    const { db, relay, rumo } = await stage(
      bankCatalog({ compensation: "debit" }, [debit]),
      "ALTER TABLE notes ADD CHECK (false)",
    );
    void relay.catch("cents - 5").then(({ pass }) => {
      void relay.catch("COMMIT").then(lose);
      pass();
    });
    const findings = watch(rumo, "RECEIPT_CHECKED");
    const run = await rumo.run("main", ONE);
    expect([run.status, outcomes(run), findings.length]).toEqual(["FAILED", { credit: "compensated" }, 1]);
    expect(await db.books()).toEqual(["100,100,100", ""]);
    await expectCleanAudit(rumo);
  });

  it.each(LOSSES)("is applied once by the service when %s is lost", async (_what, lose) => {
    const db = await withTables(await newDatabase());
    const relay = await startRelay(db.url);
    const site = await serve({ catalog: bankCatalog() as CatalogDefinition, env: { DB: relay.url } });
    void relay.catch("COMMIT").then(lose);
    const run = await (await site.as("ana")).run("main", { input: { id: 1 }, ...PATIENTLY });
    expect([run.status, ...(await db.books())]).toEqual(["COMPLETED", "105,100,100", "105"]);
  });

  it("waits for a commit that is still on its way, also when the run is cancelled", async () => {
    const { db, relay, rumo } = await stage();
    const pauses = watch(rumo, "PLAN_STEP_DEFERRED");
    const running = rumo.run("main", ONE);
    const commit = await relay.catch("COMMIT");
    commit.cut("client");
    await eventually(() => expect(pauses).not.toEqual([]));
    const cancels = watch(rumo, "CANCEL_REQUESTED");
    const cancelled = rumo.cancel((await rumo.runs(REQUESTER)).runs[0]?.runId ?? "none", REQUESTER);
    await eventually(() => expect(cancels).not.toEqual([]));
    await commit.deliver();
    await cancelled;
    const run = await running;
    expect([run.status, outcomes(run)]).toEqual(["CANCELLED", { credit: "applied" }]);
    expect(await db.books()).toEqual(["105,100,100", ""]);
  });

  it("is sent again once the server has ended a transaction that was left open", async () => {
    const db = await withTables(await newDatabase());
    const relay = await startRelay(db.url);
    const rumo = await open(bankCatalog(), { env: { DB: `${relay.url}?idle_in_transaction_session_timeout=3000` } });
    void relay.catch("COMMIT").then(({ cut }) => cut("client"));
    expect((await rumo.run("main", ONE)).status).toBe("COMPLETED");
    expect(await db.books()).toEqual(["105,100,100", "105"]);
  });

  it("fails with no doubt when each commit times out", async () => {
    const { db, rumo } = await stage(bankCatalog({ timeoutMs: 1000, retry: { attempts: 2 } }), SLOW_COMMIT);
    await db.run("SELECT pg_advisory_lock(7)");
    const run = await rumo.run("main", ONE);
    expect([run.status, run.writes, run.steps[0]?.attempts]).toEqual(["FAILED", [], 2]);
    expect(await db.books()).toEqual(["100,100,100", ""]);
    await expectCleanAudit(rumo);
  });

  it("keeps its result among the run's values, and not in its events", async () => {
    const { rumo } = await stage(bankCatalog(), "UPDATE accounts SET cents = 987654321000");
    const { runId } = await rumo.run("main", ONE);
    const events = JSON.stringify(await rumo.events(runId));
    expect([events.includes("RECEIPT_RECORDED"), events.includes("987654321005")]).toEqual([true, false]);
  });

  it("is rolled back if its result fails `expect`", async () => {
    const { db, rumo } = await stage(bankCatalog({ expect: "result.rows[0].cents <= 100" }));
    expect(await rumo.run("main", ONE)).toMatchObject({ status: "FAILED", writes: [] });
    expect(await db.books()).toEqual(["100,100,100", ""]);
  });
});
