import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openStore } from "../../src/store/open.js";
import { tempProject } from "../support/cli.js";
import { Permits } from "./permits.js";
import { approve, countEvents, open } from "./support.js";

function exporting(poll: object) {
  const job = { started: 0, polls: 0, readyAfter: 3, undone: 0 };
  const catalog = {
    capabilities: [
      { id: "start", provides: ["job"], compensation: "undo", run: () => ++job.started },
      { id: "undo", run: () => ++job.undone },
      {
        id: "await",
        effect: "read",
        requires: ["job"],
        provides: ["file"],
        poll: { while: "!result.ready", ...poll },
        run: () => ({ ready: ++job.polls >= job.readyAfter }),
      },
    ],
    goals: [{ id: "main", achieve: ["file"] }],
  };
  return { job, catalog };
}

describe("poll", () => {
  it("has no owner while it waits, and is carried on after a restart", async () => {
    const { job, catalog } = exporting({ everyMs: 50 });
    const db = join(tempProject(), "rumo.db");
    const first = await open(catalog, { db });
    const asleep = await first.run("main", { yes: true, until: "idle" });
    expect(asleep).toMatchObject({ status: "RUNNING", wakeAt: expect.any(String) });

    const store = await openStore(db);
    expect(await store.load({ tenant: "default", runId: asleep.runId })).toMatchObject({ owned: false });
    await store.close();
    await first.close();

    const run = await (await open(catalog, { db })).resume(asleep.runId);
    expect(run).toMatchObject({ status: "COMPLETED", outputs: { file: { ready: true } } });
    expect(job).toMatchObject({ started: 1, polls: 3 });
  });

  it("does not ask early when it is resumed early, and can be cancelled asleep", async () => {
    const { job, catalog } = exporting({ everyMs: 3_600_000, forMs: 7_200_000 });
    const rumo = await open(catalog);
    const asleep = await rumo.run("main", { yes: true, until: "idle" });
    expect((await rumo.resume(asleep.runId, { until: "idle" })).wakeAt).toBe(asleep.wakeAt);
    expect((await rumo.cancel(asleep.runId)).status).toBe("CANCELLED");
    expect(job).toMatchObject({ polls: 1, undone: 1 });
  });

  it("fails when its time is up", async () => {
    const { job, catalog } = exporting({ everyMs: 5, forMs: 30 });
    job.readyAfter = Number.POSITIVE_INFINITY;
    const run = await (await open(catalog)).run("main", { yes: true });
    expect(run).toMatchObject({ status: "FAILED", error: { code: "TIMEOUT" } });
    expect(job.undone).toBe(1);
  });

  it("keeps one confirmation and whole batches when some items poll", async () => {
    const permits = new Permits(10);
    const reads = new Map<number, number>();
    permits.read = (id) => {
      reads.set(id, (reads.get(id) ?? 0) + 1);
      return { ok: true, busy: id % 3 === 0 && reads.get(id) === 1 };
    };
    const rumo = await open(permits.catalog({ get: { poll: { while: "result.busy", everyMs: 10 } } }));
    const run = await approve(rumo, await rumo.run("all"));
    expect(permits.sizes).toEqual([5, 5]);
    expect(await countEvents(rumo, run, "CONFIRMATION_REQUESTED")).toBe(1);
  });
});
