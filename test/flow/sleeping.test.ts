import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, vi } from "vitest";
import { describeStores } from "../store/databases.js";
import { contextOf } from "../support/context.js";
import { range } from "./permits.js";
import { open } from "./support.js";

const SLEEPERS = 250;

function catalog(): object {
  const polling = (id: string, everyMs: number, isReady: () => boolean): object => ({
    id,
    effect: "read",
    provides: [id],
    poll: { while: "!result", everyMs, forMs: 2 * everyMs },
    run: isReady,
  });
  let looks = 0;
  return {
    capabilities: [polling("long", 3_600_000, () => false), polling("short", 1100, () => ++looks > 1)],
    goals: ["long", "short"].map((id) => ({ id, achieve: [id] })),
  };
}

describeStores("sleeping runs", (newDatabase) => {
  it("return to a caller that does not wait, also from a long list", async () => {
    const each = { in: "all", with: { id: "item" }, goal: "short" };
    const goals = [
      { id: "short", inputs: ["id"], achieve: ["short"] },
      { id: "all", inputs: ["all"], each },
    ];
    const rumo = await open({ ...catalog(), goals }, { db: await newDatabase() });
    expect((await rumo.run("all", { input: { all: range(401) }, until: "idle" })).status).toBe("RUNNING");
  });

  it("wake for their deadline", async () => {
    const goals = [{ id: "long", achieve: ["long"], deadlineMs: 1500 }];
    const rumo = await open({ ...catalog(), goals }, { db: await newDatabase() });
    expect((await rumo.run("long")).error?.code).toBe("DEADLINE_EXCEEDED");
  });

  it("share their looks at the store, wake on time, and hear of another process's cancel", async () => {
    const db = await newDatabase();
    const [rumo, other] = [await open(catalog(), { db }), await open(catalog(), { db })];
    const awaited = range(SLEEPERS).map(() => rumo.run("long"));
    const { store } = await contextOf(rumo).storage.memory();
    const asleep = "SELECT id FROM runs WHERE wake_at IS NOT NULL";
    await vi.waitFor(async () => expect(await store.tables.select(asleep)).toHaveLength(SLEEPERS), 60_000);

    const looks = [vi.spyOn(store, "summary"), vi.spyOn(store, "record"), vi.spyOn(store.tables, "select")];
    expect((await rumo.run("short")).status).toBe("COMPLETED");
    expect(looks.flatMap((look) => look.mock.calls as unknown[]).length).toBeLessThan(SLEEPERS / 2);

    const [{ runId = "" } = {}] = (await other.runs({ goal: "long" })).runs;
    await other.cancel(runId);
    expect(await Promise.race([...awaited, sleep(30_000, undefined, { ref: false })])).toMatchObject({
      runId,
      status: "CANCELLED",
    });
    expect(await store.due(10)).toEqual([]);
  });
});
