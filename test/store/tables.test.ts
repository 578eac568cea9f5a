import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import type { Store } from "../../src/store/store.js";
import type { Queries } from "../../src/store/tables.js";
import { describeStores, open } from "./databases.js";
import { started } from "./writer.js";

async function withNotes(location: string): Promise<Store> {
  const store = await open(location);
  await store.tables.execute("CREATE TABLE notes (id BIGINT PRIMARY KEY, body TEXT)");
  return store;
}

describeStores("a feature's own tables", (newDatabase) => {
  it("takes bulk inserts and portable queries", async () => {
    const { tables } = await withNotes(await newDatabase());
    const rows = Array.from({ length: 7001 }, (_, id) => [id, id === 0 ? null : `it's ${id}?`]);
    expect(await tables.insert("notes", ["id", "body"], rows)).toBe(7001);
    expect(await tables.insert("notes", ["id"], [[1], [9000], [9000]], { skipDuplicates: true })).toBe(1);
    expect(
      await tables.select("SELECT body, '?' AS mark FROM notes WHERE id IN (?...) AND id > ?", [[1, 2], 1]),
    ).toEqual([{ body: "it's 2?", mark: "?" }]);
    await expect(tables.insert("notes", ["id"], [[8000], [1]])).rejects.toMatchObject({ code: "DUPLICATE_ROW" });
    await expect(tables.insert("notes; --", ["id"], [[1]])).rejects.toMatchObject({ code: "INVALID_QUERY" });
    await expect(tables.select("DELETE FROM notes RETURNING id")).rejects.toMatchObject({ name: "RumoError" });
    expect(await tables.select("SELECT COUNT(*) AS count FROM notes")).toEqual([{ count: 7002 }]);
  });

  it("rolls a transaction back without the appends and reads made meanwhile", async () => {
    const store = await withNotes(await newDatabase());
    let kept: Queries | undefined;
    const failing = store.tables.transaction(async (queries) => {
      kept = queries;
      await queries.insert("notes", ["id"], [[1]]);
      await sleep(30);
      throw new TypeError("mine");
    });
    const failed = expect(failing).rejects.toThrow(TypeError);
    await sleep(10);
    const [run, seen] = await Promise.all([started(store, "r1"), store.tables.select("SELECT id FROM notes"), failed]);
    expect(seen).toEqual([]);
    expect((await store.load(run.lease))?.events).toHaveLength(1);
    await expect(kept?.execute("DELETE FROM notes")).rejects.toThrow("has ended");
  });

  it("does not commit a transaction whose failure was swallowed", async () => {
    const { tables } = await withNotes(await newDatabase());
    const swallowing = tables.transaction(async (queries) => {
      await queries.insert("notes", ["id"], [[1]]);
      await queries.insert("notes", ["id"], [[1]]).catch(() => 0);
    });
    await expect(swallowing).rejects.toMatchObject({ name: "RumoError" });
    expect(await tables.select("SELECT id FROM notes")).toEqual([]);
  });

  it("runs the transactions of one scope one at a time, across stores", async () => {
    const location = await newDatabase();
    const stores = [await withNotes(location), await open(location)];
    const count = async (queries: Queries): Promise<void> => {
      const rows = await queries.select("SELECT id FROM notes");
      await sleep(2);
      await queries.insert("notes", ["id"], [[rows.length]]);
    };
    await Promise.all([...stores, ...stores].map((store) => store.tables.transaction(count, { scope: "count" })));
    expect(await stores[0]?.tables.select("SELECT MAX(id) AS id FROM notes")).toEqual([{ id: 3 }]);
  });
});
