import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, it, vi } from "vitest";
import type { Run } from "../../src/index.js";
import type { Store } from "../../src/store/store.js";
import { describeStores, open } from "../store/databases.js";
import { crashingProject } from "./crashing.js";

const LIBRARY = new URL("../../dist/index.js", import.meta.url).href;

/** Its first life starts the runs, and each later one recovers them. It exits by itself once nothing is under way. */
const PROGRAM = `
  const [library, db, life, ...goals] = process.argv.slice(1);
  const rumo = await (await import(library)).createRumo({ catalog: "rumo.json", db });
  if (life !== "1") await rumo.recover();
  else for (const goal of goals) await rumo.run(goal, { until: "stored" });
  while ((await rumo.runs({ status: "RUNNING" })).runs.length > 0) await new Promise((go) => setTimeout(go, 20));
  await rumo.close();`;

async function livesUntilCalm(cwd: string, db: string, goals = ["slow", "slow", "poison"]): Promise<number> {
  for (let life = 1; life < 12; life++) {
    const args = ["--input-type=module", "-e", PROGRAM, LIBRARY, db, String(life), ...goals];
    const child = spawn(process.execPath, args, { cwd, env: { ...process.env, HOSTILE: "1" }, stdio: "inherit" });
    if ((await once(child, "exit"))[0] === 0) return life;
  }
  return Number.POSITIVE_INFINITY;
}

/** As if so many owners had died with the run. */
async function loseOwners(store: Store, { runId }: Run, count: number): Promise<void> {
  const sql = "UPDATE runs SET deaths = ? WHERE run_id = ?";
  await store.tables.execute(sql, [count, runId]);
}

/** A run of `poison` that has paid, and is stopped before its next step. */
async function halfDone(project: ReturnType<typeof crashingProject>, db: string): Promise<Run> {
  vi.stubEnv("HANGS", "1");
  const rumo = await project.open({ db });
  const run = await rumo.run("poison", { until: "stored" });
  await vi.waitFor(async () => expect((await rumo.show(run.runId)).steps[1]?.status).toBe("RUNNING"));
  await rumo.close();
  vi.unstubAllEnvs();
  return run;
}

describeStores("a run that kills its process", (newDatabase) => {
  it("goes to review, spares the runs beside it, and can go on", async () => {
    const [project, db] = [crashingProject(), await newDatabase()];
    expect(await livesUntilCalm(project.cwd, db)).toBe(6);

    const rumo = await project.open({ db });
    const { runs } = await rumo.runs();
    expect(runs.map(({ goalId, status }) => `${goalId} ${status}`)).toEqual([
      "poison REQUIRES_REVIEW",
      "slow COMPLETED",
      "slow COMPLETED",
    ]);
    const { runId, error } = await rumo.show(runs[0]?.runId ?? "");
    expect(error).toMatchObject({ code: "CRASH_LOOP", message: expect.stringContaining("5 processes in a row died") });
    expect((await rumo.resume(runId)).status).toBe("REQUIRES_REVIEW");
    await expect(rumo.settle(runId, { decision: "applied", reason: "?" })).rejects.toThrow('"retry" or "abandon"');
    expect((await rumo.settle(runId, { decision: "retry", reason: "Mended" })).status).toBe("COMPLETED");
    expect(project.calls()).toEqual(["paid"]);
    expect(await rumo.auditVerify()).toMatchObject({ ok: true });
  });

  it("goes to review too if it is an idempotent write, whose guard is read again each time", async () => {
    const [project, db] = [crashingProject(), await newDatabase()];
    expect(await livesUntilCalm(project.cwd, db, ["fatal"])).toBe(6);
    const rumo = await project.open({ db });
    const [run] = (await rumo.runs()).runs;
    expect((await rumo.show(run?.runId ?? "")).error?.code).toBe("CRASH_LOOP");
  });

  it.each([
    ["cancelled, which undoes its writes", "CANCELLED", ["paid", "refunded"]],
    ["abandoned, which leaves them", "FAILED", ["paid"]],
  ])("can be %s", async (_what, status, calls) => {
    const [project, db] = [crashingProject(), await newDatabase()];
    const run = await halfDone(project, db);
    await loseOwners(await open(db), run, 5);
    const rumo = await project.open({ db });
    expect((await rumo.resume(run.runId)).error?.code).toBe("CRASH_LOOP");

    const ending =
      status === "CANCELLED" ? rumo.cancel(run.runId) : rumo.settle(run.runId, { decision: "abandon", reason: "No" });
    expect([(await ending).status, project.calls()]).toEqual([status, calls]);
  });

  it("keeps no other suspect waiting while it only polls", async () => {
    const [project, db] = [crashingProject(), await newDatabase()];
    const first = await project.open({ db });
    const poller = await first.run("poll", { until: "idle" });
    await first.close();
    const [other, store] = [await halfDone(project, db), await open(db)];
    for (const run of [poller, other]) await loseOwners(store, run, 2);
    const rumo = await project.open({ db });
    await rumo.resume(poller.runId, { until: "stored" });
    expect((await rumo.resume(other.runId)).status).toBe("COMPLETED");
  });

  it("is cleared by progress", async () => {
    const [project, db] = [crashingProject(), await newDatabase()];
    const [run, store] = [await halfDone(project, db), await open(db)];
    await loseOwners(store, run, 4);
    expect((await (await project.open({ db })).resume(run.runId)).status).toBe("COMPLETED");
    expect(await store.record(run)).toMatchObject({ deaths: 0 });
  });
});
