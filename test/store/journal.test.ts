import { expect, it } from "vitest";
import { sha256 } from "../../src/model/digest.js";
import type { RunFilter } from "../../src/store/store.js";
import { describeStores, open } from "./databases.js";
import { note, RUNNING, SECRET, started, Writer } from "./writer.js";

describeStores("the journal", (newDatabase) => {
  it("gives back what was appended, after reopening", async () => {
    const location = await newDatabase();
    const store = await open(location);
    const run = new Writer(store, "r'1?", 'açme "1"');
    const events = Array.from({ length: 40 }, (_, index) => ({
      ...note(`nul \0 🙂 \ud800 ${index}`),
      at: 1000 + index,
    }));
    const big = "é".repeat(1_000_000);
    await run.append({ events, values: [["a", big]], documents: [[sha256("plan"), "plan"]] });
    await run.end({
      events: [{ ...note("last"), at: 5000 }],
      values: [
        ["a", big],
        ["b", "2"],
      ],
    });
    await store.close();

    const again = await open(location, { mustExist: true });
    const loaded = await again.load(run.lease);
    expect(loaded).toMatchObject({ head: run.head, secret: SECRET, owned: false });
    expect(loaded?.summary).toEqual({
      runId: "r'1?",
      tenant: 'açme "1"',
      user: "ana",
      goalId: "release",
      ...RUNNING,
      status: "COMPLETED",
      createdAt: "1970-01-01T00:00:01.000Z",
      updatedAt: "1970-01-01T00:00:05.000Z",
    });
    expect(loaded?.events.slice(0, 40)).toMatchObject(
      events.map((event, index) => ({ ...event, position: index + 1, epoch: 1 })),
    );
    expect(loaded?.values).toEqual(
      new Map([
        ["a", big],
        ["b", "2"],
      ]),
    );
    expect((await again.events(run.lease, 39)).map((event) => event.position)).toEqual([40, 41]);
    expect(await again.events(run.lease, 99)).toEqual([]);
    expect(await again.documents(run.lease.tenant, [sha256("plan"), "other"])).toEqual(
      new Map([[sha256("plan"), "plan"]]),
    );
  });

  it("shows one tenant nothing of another", async () => {
    const store = await open(await newDatabase());
    const documents = [[sha256("plan"), "plan"]] as const;
    const run = new Writer(store, "r1");
    await run.append({ create: { user: "ana", secret: SECRET, key: "k" }, documents });
    await store.post(run.lease, "cancel");
    await store.putRecord("acme", "kind", "id", 1);
    const other = { ...run.lease, tenant: "other" };

    expect(await store.load(other)).toBeUndefined();
    expect(await store.summary(other)).toBeUndefined();
    expect(await store.findByKey("other", "k")).toBeUndefined();
    expect(await store.getRecord("other", "kind", "id")).toBeUndefined();
    expect([await store.events(other), await store.requests(other), await store.listRecords("other", "kind")]).toEqual([
      [],
      [],
      [],
    ]);
    expect(await store.list("other", {})).toEqual({ runs: [] });
    expect((await store.documents("other", [sha256("plan")])).size).toBe(0);
    expect(await run.append({ lease: other })).toEqual({ outcome: "fenced" });
    await expect(store.post(other, "cancel")).rejects.toMatchObject({ kind: "notFound" });
    await expect(store.claim(other, 1)).rejects.toMatchObject({ kind: "notFound" });
    expect(await store.tenantSecret("other")).not.toBe(await store.tenantSecret("acme"));

    await new Writer(store, "r1", "other").append({ create: { user: "bo", secret: SECRET, key: "k" }, documents });
    expect((await store.documents("other", [sha256("plan")])).size).toBe(1);
  });

  it("lets no refusal or failure spoil the appends that share its commit", async () => {
    const store = await open(await newDatabase());
    const stale = await started(store, "stale");
    const keyed = { create: { user: "ana", secret: SECRET, key: "k" } };
    const documents = [[sha256("lost"), "lost"]] as const;
    const results = await Promise.allSettled([
      new Writer(store, "first").append(keyed),
      new Writer(store, "second").append(keyed),
      stale.append({ after: { position: 1, hash: "wrong" }, values: [["v", "1"]] }),
      // Its last statement fails, when all else is written.
      new Writer(store, "broken").append({ documents, written: [null as unknown as string] }),
      new Writer(store, "stale").append(),
      new Writer(store, "good").append(),
    ]);
    expect(results).toMatchObject([
      { value: { outcome: "stored" } },
      { value: { outcome: "duplicate" } },
      { value: { outcome: "fenced" } },
      { reason: { name: "RumoError" } },
      { value: { outcome: "fenced" } },
      { value: { outcome: "stored" } },
    ]);
    expect((await store.list("acme", {})).runs.map((run) => run.runId)).toEqual(["good", "first", "stale"]);
    expect((await store.load(stale.lease))?.values.size).toBe(0);

    await stale.append({ documents });
    expect((await store.documents("acme", [sha256("lost")])).size).toBe(1);
  });

  it("gives a start key to one run when stores race for it", async () => {
    const location = await newDatabase();
    const stores = await Promise.all([open(location), open(location), open(location)]);
    const create = { user: "ana", secret: SECRET, key: "k" };
    const results = await Promise.all(stores.map((store, index) => new Writer(store, `r${index}`).append({ create })));
    expect(await stores[0].findByKey("acme", "k")).toBe(`r${results.findIndex(({ outcome }) => outcome === "stored")}`);
    expect(results.filter((result) => result.outcome !== "stored")).toEqual(Array(2).fill({ outcome: "duplicate" }));
    expect(new Set(await Promise.all(stores.map((store) => store.tenantSecret("acme")))).size).toBe(1);
  });

  it("refuses to load an edited event or document", async () => {
    const store = await open(await newDatabase());
    const run = await started(store, "r1");
    await run.append({ documents: [[sha256("plan"), "plan"]] });
    await store.tables.execute("UPDATE events SET body = '{}' WHERE position = 2");
    await store.tables.execute("UPDATE documents SET body = 'other'");
    for (const read of [
      () => store.load(run.lease),
      () => store.events(run.lease, 1),
      () => store.documents("acme", [sha256("plan")]),
    ]) {
      await expect(read()).rejects.toMatchObject({ code: "JOURNAL_CORRUPT" });
    }
  });

  it("pages newest first under each filter, whatever is added meanwhile", async () => {
    const store = await open(await newDatabase());
    await Promise.all(
      Array.from({ length: 12 }, (_, n) =>
        new Writer(store, `${n}`).append({
          create: { user: `u${n % 2}`, goalId: `g${n % 3}`, secret: SECRET },
          summary: { ...RUNNING, status: n % 4 === 0 ? "FAILED" : "RUNNING" },
        }),
      ),
    );
    let added = 0;
    const walk = async (filter: RunFilter): Promise<number[]> => {
      const page = await store.list("acme", { ...filter, limit: 2 });
      await started(store, `new${added++}`);
      const rest = page.next === undefined ? [] : await walk({ ...filter, cursor: page.next });
      return [...page.runs.map((run) => Number(run.runId)), ...rest];
    };
    expect(await walk({})).toEqual([11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]);
    expect(await walk({ status: "FAILED" })).toEqual([8, 4, 0]);
    expect(await walk({ goalId: "g1" })).toEqual([10, 7, 4, 1]);
    expect(await walk({ user: "u0", goalId: "g0" })).toEqual([6, 0]);
    await expect(store.list("other", { cursor: "3" })).rejects.toMatchObject({ code: "INVALID_CURSOR" });
    await expect(store.list("acme", { limit: -1 })).rejects.toMatchObject({ code: "INVALID_LIMIT" });
  });

  it("erases only the ended runs that match, and their chains still load", async () => {
    const store = await open(await newDatabase());
    const values = [["v", "private"]] as const;
    const old = new Writer(store, "old");
    await old.end({ values, events: [{ ...note("x"), at: 100 }] });
    await store.post(old.lease, "private");
    await new Writer(store, "new").end({ values });
    await new Writer(store, "bos").end({ values, create: { user: "bo", secret: SECRET } });
    await new Writer(store, "old", "other").end({ values });
    await new Writer(store, "running").append({ values });

    expect(await store.erase("acme", { endedBefore: Number.NaN })).toEqual([]);
    expect(await store.erase("acme", { endedBefore: 101 })).toEqual(["old"]);
    expect(await store.erase("acme", { runId: "running" })).toEqual([]);
    expect(await store.erase("acme", { user: "bo" })).toEqual(["bos"]);
    const erased = await store.load(old.lease);
    expect([erased?.secret, erased?.values.size, erased?.events.length]).toEqual([undefined, 0, 1]);
    expect(await store.requests(old.lease)).toEqual([]);
    expect(await store.erase("acme", {})).toEqual(["new"]);
    expect((await store.load({ tenant: "other", runId: "old" }))?.values.size).toBe(1);
  });

  it("keeps records under optimistic revisions", async () => {
    const store = await open(await newDatabase());
    expect(await store.putRecord("acme", "k", "a", { n: 1 }, 1)).toBe(false);
    expect(await store.putRecord("acme", "k", "a", { n: 1 }, 0)).toBe(true);
    expect(await store.putRecord("acme", "k", "a", { n: 9 }, 0)).toBe(false);
    expect(await Promise.all([2, 3].map((n) => store.putRecord("acme", "k", "a", { n }, 1)))).toEqual([true, false]);
    await store.putRecord("acme", "k", "B", "x");
    await store.putRecord("acme", "k", "B", "y");
    expect(await store.listRecords("acme", "k")).toEqual([
      { id: "B", revision: 2, body: "y" },
      { id: "a", revision: 2, body: { n: 2 } },
    ]);
    await store.deleteRecord("acme", "k", "a");
    expect(await store.getRecord("acme", "k", "a")).toBeUndefined();
  });

  it("finishes what was asked before it closed, and refuses the rest", async () => {
    const store = await open(await newDatabase());
    const pending = new Writer(store, "r1").append();
    await store.close();
    expect(await pending).toMatchObject({ outcome: "stored" });
    await expect(new Writer(store, "r2").append()).rejects.toMatchObject({ code: "STORE_CLOSED" });
    await expect(store.list("acme", {})).rejects.toMatchObject({ code: "STORE_CLOSED" });
  });
});
