import { expect, it } from "vitest";
import { crashingProject } from "../runs/crashing.js";
import { startCli } from "../support/cli.js";
import { describeCluster, eventually } from "./harness.js";

describeCluster("a run that kills its worker", (newCluster) => {
  it("goes to review, and the run beside it completes", async () => {
    const [project, { db, temporal }] = [crashingProject(), await newCluster()];
    const rumo = await project.open({ db, temporal });
    const runs = [await rumo.run("slow", { until: "stored" }), await rumo.run("poison", { until: "stored" })];
    const args = [
      "worker",
      "--db",
      db,
      "--temporal",
      temporal.address ?? "",
      "--temporal-task-queue",
      temporal.taskQueue,
    ];
    let [deaths, isOver] = [0, false];
    const keepOneAlive = async (): Promise<void> => {
      await startCli(args, { cwd: project.cwd, env: { HOSTILE: "1" } }).result;
      if (!isOver && ++deaths < 10) await keepOneAlive();
    };
    void keepOneAlive();

    await eventually(async () => {
      const shown = await Promise.all(runs.map(({ runId }) => rumo.show(runId)));
      expect(shown.map(({ status, error }) => error?.code ?? status)).toEqual(["COMPLETED", "CRASH_LOOP"]);
    }, 280_000).finally(() => {
      isOver = true;
    });
    expect([deaths, project.calls()]).toEqual([5, ["paid"]]);
  }, 300_000);
});
