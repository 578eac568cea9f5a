import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, vi } from "vitest";
import { stepClock } from "../support/clock.js";
import { describeStores, open } from "./databases.js";
import { expire, started, type Writer } from "./writer.js";

const GRANTED = { granted: true };
const REFUSED = { granted: false, place: expect.any(Number) };

describeStores("locks and pools", (newDatabase) => {
  async function threeRuns(): Promise<[Writer, Writer, Writer]> {
    const store = await open(await newDatabase());
    return Promise.all([started(store, "a"), started(store, "b"), started(store, "c")]);
  }

  it("grants all or nothing, first come first served", async () => {
    const [a, b, c] = await threeRuns();
    const freed = vi.fn();
    a.store.onFreed(freed);
    expect(await a.lock(["x"])).toMatchObject(GRANTED);
    expect(await b.lock(["y", "x"])).toEqual({ granted: false, place: 1 });
    expect(await c.lock(["y"])).toEqual({ granted: false, place: 2 });
    expect(await a.lock(["x", "z", "z"])).toMatchObject(GRANTED);
    expect(await (await started(a.store, "a", "other")).lock(["x"])).toMatchObject(GRANTED);
    expect(freed).not.toHaveBeenCalled();

    await a.lock([]);
    await vi.waitFor(() => expect(freed).toHaveBeenCalledTimes(1));
    expect(await c.lock(["y"])).toEqual(REFUSED);
    expect(await b.lock(["y", "x"])).toMatchObject(GRANTED);
    await b.end();
    expect(await c.lock(["y"])).toMatchObject(GRANTED);
  });

  it("lets go of what it holds when it cannot have more, so two runs cannot deadlock", async () => {
    const [a, b] = await threeRuns();
    await Promise.all([a.lock(["x"]), b.lock(["y"])]);
    expect(await a.lock(["x", "y"])).toEqual(REFUSED);
    expect(await b.lock(["x", "y"])).toEqual(REFUSED);
    expect(await a.lock(["x", "y"])).toMatchObject(GRANTED);
  });

  it("says what other runs have written since the reads began", async () => {
    const [a, b] = await threeRuns();
    const before = await a.store.writeMark("acme");
    await b.append({ written: ["x", "y"] });
    await a.append({ written: ["y", "z"] });
    await a.append({ written: ["y"] });
    const writeMark = await a.store.writeMark("acme");
    expect(await a.lock(["w", "x", "y", "z"], before)).toEqual({
      granted: true,
      changed: ["x", "y"],
      changedAt: before + 1,
      writeMark,
    });
    expect(await a.lock(["x", "y"], writeMark)).toMatchObject({ changed: [] });
    expect(await a.store.writeMark("other")).toBe(0);
  });

  it.each([-1, 1])("takes a read with the mark %i, which the counter never gave, as overtaken", async (mark) => {
    const [a] = await threeRuns();
    expect(await a.lock(["w"], mark)).toMatchObject({ changed: ["w"] });
  });

  it("takes a forgotten write for one of any resource", async () => {
    const [a, b] = await threeRuns();
    await b.append({ written: ["old"] });
    const between = await a.store.writeMark("acme");
    await b.append({ written: ["new"] });
    await a.store.tables.execute("UPDATE resource_writes SET written_at = 1 WHERE resource = 'old'");
    expect(await a.lock(["old", "w"], between - 1)).toMatchObject({ changed: ["old", "w"] });
    expect(await a.store.tables.select("SELECT resource FROM resource_writes")).toEqual([{ resource: "new" }]);
    expect(await a.lock(["old", "w"], between)).toMatchObject({ changed: [] });
  });

  it("takes a lock from a lost owner as changed, and fences that owner", async () => {
    const [a, b, c] = await threeRuns();
    await a.lock(["x", "y"]);
    await expire(a);
    await expect.poll(() => b.lock(["x"]), { timeout: 10_000 }).toMatchObject({ granted: true, changed: ["x"] });
    expect(await c.lock(["y"])).toMatchObject({ granted: true, changed: ["y"] });
    expect(await a.append()).toEqual({ outcome: "fenced" });
    expect(await a.lock(["z"])).toEqual({ granted: false });
  });

  it("leaves its locks with an owner that renews a lease which a step of the clock has ended", async () => {
    const [a, b] = await threeRuns();
    await a.lock(["x"]);
    stepClock(600_000);
    expect(await b.lock(["x"])).toEqual(REFUSED);
    await a.store.heartbeat([a.lease]);
    expect(await b.store.claim(a.lease, a.head.position)).toMatchObject({ outcome: "owned" });
    expect(await b.lock(["x"])).toEqual(REFUSED);
    expect(await a.append()).toMatchObject({ outcome: "stored" });
  });

  it("keeps a sleeper's locks until a lease after it was due", async () => {
    const [a, b, c] = await threeRuns();
    await Promise.all([a.lock(["x"]), b.lock(["y"])]);
    await a.append({ release: { wakeAt: Date.now() } });
    await b.append({ release: { wakeAt: Date.now() - 31_000 } });
    expect(await c.lock(["y"])).toMatchObject(GRANTED);
    expect(await c.lock(["x"])).toEqual(REFUSED);
    expect(await (await a.claimedBy(a.store)).lock(["x"])).toMatchObject({ granted: true, changed: [] });
  });

  it("keeps units for the earliest request, across tenants", async () => {
    const [a, b] = await threeRuns();
    const c = await started(a.store, "c", "other");
    expect([await a.take("1", { p: 2 }), await a.take("1", { p: 2 })]).toEqual([true, true]);
    expect(await b.take("1", { p: 3, q: 1 })).toBe(false);
    expect(await c.take("1", { p: 1 })).toBe(false);
    expect(await c.take("2", { q: 2 })).toBe(true);
    expect(Object.fromEntries(await a.store.poolLoad())).toEqual({
      p: { held: 2, queued: 4 },
      q: { held: 2, queued: 1 },
    });
    await a.store.returnUnits(a.lease, "1");
    expect(await c.take("1", { p: 1 })).toBe(false);
    expect(await b.take("1", { p: 3, q: 1 })).toBe(true);
    await b.end();
    expect(await c.take("1", { p: 1 })).toBe(true);
    await expect(c.take("3", { p: 4 })).rejects.toMatchObject({ code: "POOL_TOO_SMALL" });
  });

  it("frees the units of a lost owner", async () => {
    const [a, b, c] = await threeRuns();
    await Promise.all([a.take("1", { p: 3 }), b.take("1", { q: 3 })]);
    await Promise.all([expire(a), expire(b)]);
    expect((await a.store.poolLoad()).size).toBe(0);
    await b.claimedBy(b.store);
    expect(await c.take("1", { p: 3, q: 3 })).toBe(true);
    expect(await a.append()).toEqual({ outcome: "fenced" });
  });

  it("never shares a lock or overfills a pool when stores contend, and serves everyone", async () => {
    const location = await newDatabase();
    const [left, right] = [await open(location), await open(location)];
    const held = new Set<string>();
    let units = 0;
    const work = async (n: number): Promise<void> => {
      const run = await started(n % 2 === 0 ? left : right, `r${n}`);
      const resources = [`x${n % 5}`, `y${(n * 7) % 4}`];
      while (!(await run.lock(resources)).granted) await sleep(2);
      expect(resources.filter((resource) => held.has(resource))).toEqual([]);
      for (const resource of resources) held.add(resource);
      while (!(await run.take("t", { p: 1 }, 2))) await sleep(2);
      expect(++units).toBeLessThanOrEqual(2);
      await sleep(2);
      units--;
      for (const resource of resources) held.delete(resource);
      await run.end({ written: resources });
    };
    await Promise.all(Array.from({ length: 20 }, (_, n) => work(n)));
    expect(await left.tables.select("SELECT run FROM locks UNION SELECT run FROM pool_units")).toEqual([]);
  }, 30_000);
});
