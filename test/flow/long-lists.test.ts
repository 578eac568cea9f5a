import { expect, it, vi } from "vitest";
import type { JournalEvent, Rumo, Run } from "../../src/index.js";
import { decisionsIn } from "../../src/store/decisions-in.js";
import { loadRun } from "../../src/store/load-run.js";
import type { Store } from "../../src/store/store.js";
import { serve } from "../server/harness.js";
import { describeStores } from "../store/databases.js";
import { contextOf } from "../support/context.js";
import { Permits, range, sorted } from "./permits.js";
import { approve, open, READS } from "./support.js";

vi.mock("../../src/runtime/items/sizes.js", () => ({ SLICE: 10, KEPT_AT_HAND: 16 }));

/** Enough for its journal to be read in pages. */
const ITEMS = 95;
const SUPERVISED = {
  policies: [
    { text: `${READS} @confirm("supervisor") permit (principal, action, resource) when { context.effect != "read" };` },
  ],
};

async function storeOf(rumo: Rumo): Promise<Store> {
  return (await contextOf(rumo).storage.memory()).store;
}

async function eventsOf(rumo: Rumo, { runId }: Run, type: string): Promise<JournalEvent[]> {
  return (await rumo.events(runId)).events.filter((event) => event.type === type);
}

/** The index that was kept up in slices is the one that the whole journal gives, and the audit finds nothing. */
async function expectSoundRecord(rumo: Rumo, run: Run): Promise<void> {
  const store = await storeOf(rumo);
  const rows = await store.tables.select<{ run: number }>("SELECT * FROM decisions");
  const of = { tenant: run.tenant, run: rows[0]?.run ?? 0, requester: run.user };
  expect(new Set(rows)).toEqual(new Set(decisionsIn(of, await store.events(run))));
  expect(await rumo.auditVerify()).toMatchObject({ ok: true });
}

/** Closes it in the middle of its work, once that many of these events are on disk. */
function closeAfter(rumo: Rumo, type: string, count: number): void {
  let seen = 0;
  rumo.subscribe((event) => event.type === type && ++seen === count && void rumo.close());
}

describeStores("a long list", (newDatabase) => {
  it("is confirmed once, and written in waves of whole batches, each write once", async () => {
    const permits = new Permits(ITEMS);
    for (const id of range(5)) permits.ineligible.add(id * 19);
    const [catalog, db] = [permits.catalog({ release: { verify: "check" }, catalog: SUPERVISED }), await newDatabase()];
    const asked = await (await open(catalog, { db })).run("all");
    expect(asked.confirmation?.writes.map(({ item }) => item)).toEqual(range(ITEMS));
    expect(asked.confirmation?.blastRadius.records).toBe(ITEMS);

    const rumo = await open(catalog, { db });
    expect(await rumo.show(asked.runId)).toEqual(asked);
    await expect(approve(rumo, asked)).rejects.toMatchObject({ code: "NOT_AUTHORISED" });
    const locks = vi.spyOn(await storeOf(rumo), "lock");
    const outcomes = await Promise.allSettled([approve(rumo, asked, "supervisor"), approve(rumo, asked, "supervisor")]);
    expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);

    const run = await rumo.show(asked.runId);
    expect(run).toMatchObject({ status: "COMPLETED", totals: { completed: 90, diverted: 5 } });
    expect(await (await open(catalog, { db })).show(run.runId)).toEqual(run);
    expect([sorted(permits.released), new Set(permits.sizes)]).toEqual([
      range(ITEMS).filter((id) => id % 19 > 0),
      new Set([5]),
    ]);
    expect(Math.max(...locks.mock.calls.map(([{ resources }]) => resources.length))).toBe(10);
    const { confirmations, timeline } = await rumo.explain(run.runId);
    expect(confirmations).toMatchObject([{ capabilityIds: ["queue", "release"] }]);
    expect(timeline).toMatchObject([{ action: "requested" }, { action: "approved", writes: ITEMS }]);
    await expectSoundRecord(rumo, run);
  });

  it.each(["ITEMS_FOUND", "CONFIRMATION_REQUESTED"])(
    "starts over when its parts of %s were cut short",
    async (type) => {
      const permits = new Permits(ITEMS);
      const [catalog, db] = [permits.catalog(), await newDatabase()];
      const first = await open(catalog, { db });
      closeAfter(first, type, 3);
      const cut = await first.run("all");
      expect(cut).toMatchObject({ status: "RUNNING" });

      const rumo = await open(catalog, { db });
      const run = await approve(rumo, await rumo.resume(cut.runId));
      expect([run.status, sorted(permits.released)]).toEqual(["COMPLETED", range(ITEMS)]);
      expect((await eventsOf(rumo, run, type)).length).toBeGreaterThan(10);
      await expectSoundRecord(rumo, run);
    },
  );

  it.each(["cancel", "reject"] as const)("writes nothing after a %s that was cut short", async (verb) => {
    const permits = new Permits(ITEMS);
    const [catalog, db] = [permits.catalog(), await newDatabase()];
    const first = await open(catalog, { db });
    const { runId, confirmation } = await first.run("all");
    closeAfter(first, "PLAN_ABANDONED", 15);
    expect(
      (await first[verb](runId, { ...(verb === "reject" && { fingerprint: confirmation?.fingerprint }) })).status,
    ).toBe("RUNNING");

    const rumo = await open(catalog, { db });
    const run = await rumo.resume(runId, { yes: true });
    expect([run.status, run.totals?.cancelled, permits.released]).toEqual(["CANCELLED", ITEMS, []]);
    await expectSoundRecord(rumo, run);
  });

  it("finishes indexing an approval that its last owner left half indexed", async () => {
    const [catalog, db] = [new Permits(ITEMS).catalog(), await newDatabase()];
    const first = await open(catalog, { db });
    const asked = await first.run("all");
    const { tables } = await storeOf(first);
    await tables.execute("CREATE UNIQUE INDEX obstacle ON unindexed_answers ((NULLIF(after_step, '') IS NULL))");
    await tables.execute(
      "INSERT INTO unindexed_answers (tenant, run, gate, position, kind, approver, after_step) VALUES ('', 0, 0, 0, '', '', 'x')",
    );
    await expect(approve(first, asked)).rejects.toThrow();
    await tables.execute("DROP INDEX obstacle");

    const rumo = await open(catalog, { db });
    await expectSoundRecord(rumo, await rumo.resume(asked.runId));
  });

  it("is refused whole past its blast radius, though no wave is", async () => {
    const permits = new Permits(ITEMS);
    const catalog = permits.catalog({ catalog: { limits: { blastRadius: { records: ITEMS - 1 } } } });
    const run = await (await open(catalog, { db: await newDatabase() })).run("all", { yes: true });
    expect([run.error?.code, run.totals?.failed, permits.released]).toEqual(["BLAST_RADIUS_EXCEEDED", ITEMS, []]);
  });

  it("has one state in a process, however many read it", async () => {
    const [catalog, db] = [new Permits(ITEMS).catalog(), await newDatabase()];
    const writer = await open(catalog, { db });
    const asked = await writer.run("all");
    const store = await storeOf(await open(catalog, { db }));
    const [first, second] = await Promise.all([loadRun(store, asked), loadRun(store, asked)]);
    await approve(writer, asked);
    const later = await loadRun(store, asked);
    expect([second.state === first.state, later.state === first.state]).toEqual([true, true]);
    expect(later.state.status).toBe("COMPLETED");

    await writer.erase({ runId: asked.runId });
    expect((await loadRun(store, asked)).vault).toBeUndefined();
  });
});

it("is served whole over HTTP, and to an agent without its secrets", async () => {
  const catalog = new Permits(ITEMS).catalog({ catalog: { facts: [{ id: "permitId", sensitive: true }] } });
  const site = await serve({ catalog });
  const [ana, agent] = [await site.as("ana"), await site.as("ana", [], { agent: true })];
  const { runId } = await ana.run("all", { waitMs: 20_000 });
  const whole = await site.service.rumo.show(runId, { tenant: "acme" });
  expect(await ana.show(runId)).toMatchObject(whole);

  const { steps, items, confirmation } = await agent.show(runId);
  expect([steps.length, items?.length, confirmation?.writes.length]).toEqual([whole.steps.length, ITEMS, ITEMS]);
  expect(confirmation?.writes.flatMap(({ resources }) => resources)).toEqual([]);
});
