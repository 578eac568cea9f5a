import { readdirSync, readFileSync } from "node:fs";
import Database from "better-sqlite3";
import { describe, expect, it } from "vitest";
import * as library from "../../src/index.js";
import { approve, open, tempDb } from "../runs/harness.js";
import { CATALOG } from "./catalog.js";

const STORES = new URL("./stores/", import.meta.url);

describe.each(readdirSync(STORES))("a store in the format of %s", (file) => {
  async function restored() {
    const db = tempDb();
    new Database(db).exec(readFileSync(new URL(file, STORES), "utf8")).close();
    return open(CATALOG, { db });
  }

  it("opens whole", async () => {
    const rumo = await restored();
    expect(await rumo.auditVerify()).toMatchObject({ ok: true, runs: 2 });
    const done = await rumo.run("buy", { input: { sku: "done" }, key: "first" });
    expect(done).toMatchObject({ status: "COMPLETED", outputs: { paid: "paid" } });
    expect((await rumo.explain(done.runId)).planning?.selectedPlan?.steps).toHaveLength(2);
    expect((await rumo.agents.outcome({ runId: "w1" })).processState).toBe("completed");
    expect((await rumo.learn.report()).tasks).toBe(2);
  });

  it("is pruned, and its key starts nothing", async () => {
    const rumo = await restored();
    const { head } = await rumo.auditHead();
    expect(await rumo.prune({ olderThanMs: 0 })).toMatchObject({ pruned: 1, damaged: 0 });
    expect(await rumo.auditVerify({ head })).toMatchObject({ ok: true, runs: 1, pruned: 1 });
    const again = rumo.run("buy", { input: { sku: "done" }, key: "first" });
    await expect(again).rejects.toMatchObject({ code: "KEY_REUSED" });
  });

  it("lets its waiting run go on", async () => {
    const rumo = await restored();
    const [waiting] = (await rumo.runs({ status: "AWAITING_CONFIRMATION" })).runs;
    const run = await rumo.show(waiting?.runId ?? "none");
    expect(run.confirmation?.writes).toMatchObject([{ input: { sku: "waiting", price: 42 } }]);
    expect((await approve(rumo, run)).status).toBe("COMPLETED");
  });
});

it("every function, class and method that was released is still there", async () => {
  const names = (text: string) => expect.arrayContaining(text.trim().split(/\s+/));
  const rumo = await open(undefined);
  expect(Object.keys(library)).toEqual(
    names(`NoPlanError PlanRejectedError QuestionError Refused RumoError capability check createRumo
      importMcp importOpenApi isToolNotice`),
  );
  expect(Object.keys(rumo)).toEqual(
    names(`agents answer approve ask auditHead auditVerify cancel close erase events explain govern
      learn metrics plan planAsk planMode planningTools recover reject reload resume run runPlan
      runs settle show signal simulate subscribe validate`),
  );
  expect(Object.keys(rumo.learn)).toEqual(
    names(`advance analyze erase estimates export flush forget import mine promote record release
      releases report restore retention review rollback send suggestion suggestions task thresholds`),
  );
  expect(Object.keys(rumo.agents)).toEqual(names(`calibrate lineBudget outcome plan readiness register`));
  expect(Object.keys(rumo.planMode)).toEqual(names(`accept discard enter reminder rework show`));
});
